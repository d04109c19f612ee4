// Headless Chromium: the one that CHROMIUM names, or the first on the PATH.
const fs = require('node:fs')
const path = require('node:path')
const { chromium } = require('playwright-core')

function launch () {
  const folders = process.env.PATH.split(path.delimiter)
  const installed = ['chromium', 'chromium-browser', 'google-chrome'].flatMap(name => folders.map(folder => path.join(folder, name)))
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? installed.find(file => fs.existsSync(file)) })
}

module.exports = { launch }
