// Watches what a Streamlit page still has to do, so that a driver can wait for just that. It defines isSettled().
window.isSettled ??= (() => {
  const IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]';
  const QUIET_FRAMES = 3;
  const LONGEST_DEBOUNCE = 250; // Milliseconds.
  // The numbers of fields in Streamlit's BackMsg and ForwardMsg.
  const [RERUN, UPLOAD_ADDRESS_WANTED] = [11, 16];
  const [RUN_STARTED, RUN_FINISHED, UPLOAD_ADDRESS] = [4, 6, 19];

  const waitingFor = new Set();
  let quietFrames = 0;

  function begin(work) {
    waitingFor.add(work);
    quietFrames = 0;
  }

  /** The numbers of a protocol buffer's outermost fields, which here are all integers or have a length. */
  function fieldsOf(message) {
    const bytes = new Uint8Array(message);
    const fields = [];
    let place = 0;
    function integer() {
      const byte = bytes[place++];
      return byte > 127 ? byte - 128 + 128 * integer() : byte;
    }
    while (place < bytes.length) {
      const [tag, value] = [integer(), integer()];
      fields.push(tag >> 3);
      if (tag % 8 === 2) place += value;
    }
    return fields;
  }

  function receive(event) {
    const fields = fieldsOf(event.data);
    quietFrames = 0;
    if (fields.includes(RUN_STARTED)) {
      waitingFor.delete("start");
      begin("finish");
    }
    if (fields.includes(RUN_FINISHED)) waitingFor.delete("finish");
    if (fields.includes(UPLOAD_ADDRESS)) waitingFor.delete("address");
  }

  const sendMessage = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    this.addEventListener("message", receive);
    const fields = fieldsOf(message);
    if (fields.includes(RERUN)) begin("start");
    if (fields.includes(UPLOAD_ADDRESS_WANTED)) begin("address");
    sendMessage.call(this, message);
  };

  const sendRequest = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    begin(this);
    this.addEventListener("loadend", () => waitingFor.delete(this));
    sendRequest.call(this, body);
  };

  // A widget may hold a change back for a moment before it tells the server.
  const [setTimer, clearTimer] = [setTimeout, clearTimeout];
  window.setTimeout = (callback, delay = 0, ...more) => {
    const timer = setTimer(() => {
      waitingFor.delete(timer);
      callback(...more);
    }, delay);
    if (delay <= LONGEST_DEBOUNCE) begin(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    waitingFor.delete(timer);
    clearTimer(timer);
  };

  for (const kind of ["click", "keydown", "change", "popstate", "resize", "scroll"]) {
    addEventListener(kind, () => (quietFrames = 0), true);
  }

  /** Call it once in each frame. */
  return () => {
    const isDrawn = document.querySelector(`${IDLE} .cp-title`) && !document.querySelector("[data-testid=stSkeleton]");
    quietFrames = isDrawn && !waitingFor.size ? quietFrames + 1 : 0;
    if (quietFrames < QUIET_FRAMES) return false;
    quietFrames = 0;
    return true;
  };
})();
