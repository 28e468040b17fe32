import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-nested-ternary": "error",
      "no-undef": "off", // tsc knows the browser's globals, and checks this.
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
