"""Network files, and the data for a network."""

import cpest.networks  # noqa: F401  It re-exports these readers, so it has to start loading before any of them.
