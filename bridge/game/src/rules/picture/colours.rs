//! One colour for each kind of block.

pub(crate) type Colour = [u8; 3];

/// A block whose name starts with a dye has that dye's colour.
const DYES: [(&str, Colour); 16] = [
    ("white_", [232, 234, 236]),
    ("light_gray_", [150, 150, 144]),
    ("gray_", [66, 72, 76]),
    ("black_", [24, 24, 28]),
    ("brown_", [112, 72, 42]),
    ("red_", [164, 40, 36]),
    ("orange_", [236, 116, 20]),
    ("yellow_", [246, 196, 40]),
    ("lime_", [112, 184, 26]),
    ("green_", [82, 108, 30]),
    ("cyan_", [22, 136, 144]),
    ("light_blue_", [60, 172, 216]),
    ("blue_", [52, 58, 158]),
    ("purple_", [120, 42, 172]),
    ("magenta_", [188, 68, 178]),
    ("pink_", [236, 140, 172]),
];

/// The first entry that is part of a block's name gives its colour.
const COLOURS: [(&str, Colour); 43] = [
    ("water", [56, 98, 200]),
    ("kelp", [56, 98, 200]),
    ("seagrass", [56, 98, 200]),
    ("lava", [235, 100, 20]),
    ("fire", [235, 140, 30]),
    ("cherry_leaves", [232, 170, 200]),
    ("leaves", [44, 108, 40]),
    ("grass", [106, 164, 72]),
    ("fern", [96, 154, 72]),
    ("moss", [90, 130, 50]),
    ("red_sand", [190, 104, 36]),
    ("sand", [218, 208, 160]),
    ("snow", [244, 248, 252]),
    ("ice", [156, 188, 246]),
    ("farmland", [100, 66, 36]),
    ("dirt", [134, 96, 66]),
    ("podzol", [104, 74, 36]),
    ("mud", [70, 62, 60]),
    ("wheat", [196, 180, 70]),
    ("_log", [102, 80, 50]),
    ("torch", [255, 214, 90]),
    ("lantern", [255, 200, 90]),
    ("dark_oak", [70, 46, 22]),
    ("acacia", [170, 92, 52]),
    ("cherry", [226, 178, 172]),
    ("mangrove", [118, 54, 48]),
    ("oak", [168, 136, 82]),
    ("spruce", [116, 86, 50]),
    ("birch", [198, 180, 124]),
    ("planks", [160, 116, 78]),
    ("chest", [176, 124, 40]),
    ("table", [150, 104, 60]),
    ("terracotta", [154, 94, 68]),
    ("nether", [112, 44, 44]),
    ("end_stone", [220, 222, 160]),
    ("deepslate", [76, 76, 80]),
    ("obsidian", [30, 22, 46]),
    ("quartz", [234, 228, 220]),
    ("copper", [192, 108, 80]),
    ("gold", [244, 206, 62]),
    ("cobweb", [226, 230, 232]),
    ("glass", [196, 226, 232]),
    ("bedrock", [52, 52, 52]),
];

pub(crate) fn colour_of(name: &str) -> Colour {
    let dyed = DYES.iter().find(|(dye, _)| name.starts_with(dye) && !name.contains("sand") && !name.ends_with("_ice"));
    let listed = dyed.or_else(|| COLOURS.iter().find(|(part, _)| name.contains(part)));
    match listed {
        Some((_, colour)) => *colour,
        None if name == "bricks" || name.starts_with("brick_") => [150, 92, 78],
        None if crate::data::block(name).is_some_and(|block| !block.solid) => [128, 168, 80],
        None => [126, 126, 126],
    }
}
