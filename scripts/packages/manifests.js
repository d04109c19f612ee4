// What npm, a desktop client and the MCP registry are told about a release.

const NAME = 'echo-loop'
const DESCRIPTION = 'A Minecraft companion that plays, builds and remembers, with its tools over MCP'

/** As Node names them. The release workflow builds one program for each. */
const PLATFORMS = ['linux-x64', 'linux-arm64', 'darwin-arm64', 'win32-x64']

/**
 * @typedef {object} Release
 * @property {string} version
 * @property {string} repository On GitHub, as OWNER/NAME.
 */

/** @param {string} platform */
const programName = platform => platform.startsWith('win32') ? `${NAME}.exe` : NAME

/** @param {Release} release */
const registryName = ({ repository }) => `io.github.${repository}`

/** @param {Release} release */
function common ({ version, repository }) {
  return { version, license: 'MIT', repository: { type: 'git', url: `git+https://github.com/${repository}.git` } }
}

/** @param {Release} release */
function launcherPackage (release) {
  return {
    name: NAME,
    description: DESCRIPTION,
    ...common(release),
    mcpName: registryName(release),
    bin: { [NAME]: 'launcher.js' },
    engines: { node: '>=18' },
    optionalDependencies: Object.fromEntries(PLATFORMS.map(platform => [`${NAME}-${platform}`, release.version]))
  }
}

/**
 * @param {Release} release
 * @param {string} platform
 */
function platformPackage (release, platform) {
  const [os, cpu] = platform.split('-')
  return {
    name: `${NAME}-${platform}`,
    description: `The ${NAME} program for ${platform}`,
    ...common(release),
    os: [os],
    cpu: [cpu],
    ...(os === 'linux' && { libc: ['glibc'] }),
    preferUnplugged: true
  }
}

/**
 * The manifest of an `.mcpb` bundle, which a desktop client installs with a form for `user_config`.
 * @param {Release} release
 * @param {string} platform
 */
function bundleManifest ({ version }, platform) {
  const program = programName(platform)
  return {
    manifest_version: '0.3',
    name: NAME,
    version,
    description: DESCRIPTION,
    author: { name: 'The echo-loop authors' },
    license: 'MIT',
    server: {
      type: 'binary',
      entry_point: program,
      mcp_config: {
        command: '${__dirname}/' + program,
        args: ['mcp', '--no-llm', '--server', '${user_config.server}', '--owner', '${user_config.owner}']
      }
    },
    tools_generated: true,
    compatibility: { platforms: [platform.split('-')[0]] },
    user_config: {
      server: { type: 'string', title: 'Server', description: 'HOST or HOST:PORT', required: true, default: 'localhost:25565' },
      owner: { type: 'string', title: 'Your player name', description: 'The bot obeys this player in chat', required: true }
    }
  }
}

/** @param {Release} release */
function serverJson (release) {
  return {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: registryName(release),
    description: DESCRIPTION,
    version: release.version,
    repository: { url: `https://github.com/${release.repository}`, source: 'github' },
    packages: [{
      registryType: 'npm',
      identifier: NAME,
      version: release.version,
      transport: { type: 'stdio' },
      packageArguments: [
        { type: 'positional', value: 'mcp' },
        { type: 'named', name: '--server', description: 'The game server, as HOST or HOST:PORT', isRequired: true },
        { type: 'named', name: '--owner', description: 'The player whom the bot obeys in chat' }
      ]
    }]
  }
}

module.exports = { PLATFORMS, programName, launcherPackage, platformPackage, bundleManifest, serverJson }
