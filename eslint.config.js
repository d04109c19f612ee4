const js = require('@eslint/js')
const globals = require('globals')

module.exports = [
  { ignores: ['target/', 'dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: ['bridge/dashboard/**', 'sandbox/**'], languageOptions: { globals: globals.node } },
  { files: ['bridge/dashboard/**', 'tests/dashboard/**'], languageOptions: { globals: globals.browser } }
]
