// Runs the named benchmarks, or all of them, and prints a Markdown table. It needs Linux, for /proc.
const benchmarks = { ...require('./versus.js'), ...require('./load.js'), ...require('./dashboard.js') }

async function main (names) {
  const unknown = names.find(name => !Object.hasOwn(benchmarks, name))
  if (unknown) throw new Error(`There is no benchmark named ${unknown}. Choose from ${Object.keys(benchmarks).join(', ')}.`)
  console.log('| Measure | Ours | Against | Ratio | Target |\n|---|---|---|---|---|')
  for (const name of names.length ? names : Object.keys(benchmarks)) await benchmarks[name]()
}

main(process.argv.slice(2)).catch(error => {
  console.error(error)
  process.exit(1)
})
