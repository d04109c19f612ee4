// Enchantments, as the component that an item carries.
const { bare, registryId } = require('../data')

/** `levels` is such as `{efficiency: 5}`. */
function enchantmentsComponent (levels) {
  const enchantments = Object.entries(levels).map(([name, level]) => ({ id: registryId('enchantment', bare(name)), level }))
  return { type: 'enchantments', data: { enchantments } }
}

/** 0 without the enchantment, or with no item. */
function enchantmentLevel (item, name) {
  const listed = item?.components.find(component => component.type === 'enchantments')?.data.enchantments
  return listed?.find(({ id }) => id === registryId('enchantment', name))?.level ?? 0
}

module.exports = { enchantmentsComponent, enchantmentLevel }
