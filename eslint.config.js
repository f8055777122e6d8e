import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import {defineConfig} from "eslint/config";
import jsdoc from "eslint-plugin-jsdoc";
import globals from "globals";

export default defineConfig([
    {
        extends: [js.configs.recommended],
        plugins: {"@stylistic": stylistic},
        rules: {
            "@stylistic/max-len": ["error", 110],
            "@stylistic/semi": "error",
            "curly": "error",
            "eqeqeq": "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
        },
    },
    {
        // src/report/write_html.c concatenates these files into one classic script.
        files: ["src/report/html/*.js"],
        extends: [jsdoc.configs["flat/recommended-typescript-flavor-error"]],
        languageOptions: {
            sourceType: "script",
            globals: globals.browser,
            parserOptions: {ecmaFeatures: {impliedStrict: true}},
        },
        rules: {
            "jsdoc/require-param-description": "off",
            "jsdoc/require-property-description": "off",
            "jsdoc/require-returns-description": "off",
            "no-restricted-properties": [
                "error",
                {property: "innerHTML", message: "Method names are users' text."},
                {property: "insertAdjacentHTML", message: "Method names are users' text."},
            ],
        },
    },
]);
