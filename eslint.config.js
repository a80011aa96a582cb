import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/"] },
    js.configs.recommended,
    { rules: { eqeqeq: "error", "prefer-const": "error", "max-len": ["error", 100] } },
    { languageOptions: { globals: globals.browser } },
    { files: ["test/**", "bench/**"], languageOptions: { globals: globals.node } },
];
