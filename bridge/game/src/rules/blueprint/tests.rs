use std::io::Write;

use azalea::{BlockPos, core::direction::Direction};
use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use simdnbt::owned::{BaseNbt, NbtCompound, NbtList, NbtTag};

use super::{
    designs::{self, Design, Palette},
    folder::Folder,
    siting::{self, Onlooker},
    *,
};
use crate::world::{Inventory, blocks, flat};

fn drawn(shape: serde_json::Value) -> Blueprint {
    shapes::draw(&[serde_json::from_value(shape).unwrap()], &Inventory::default()).unwrap()
}

fn at(blueprint: &Blueprint, [x, y, z]: [i32; 3]) -> String {
    let kind = blueprint.cells.iter().find(|(cell, _)| *cell == BlockPos::new(x, y, z));
    kind.map_or("nothing".into(), |(_, kind)| blueprint.palette[*kind as usize].text())
}

#[test]
fn each_shape_has_the_cells_of_its_form() {
    for (shape, to, hollow, cells) in [
        ("box", [2, 2, 2], false, 27),
        ("box", [2, 2, 2], true, 26),
        ("walls", [3, 1, 3], true, 24),
        ("floor", [-3, 0, 4], false, 20),
        ("line", [6, 2, -3], false, 7),
        ("cylinder", [4, 1, 4], false, 42),
        ("cylinder", [4, 1, 4], true, 24),
        ("stairway", [3, 3, 1], false, 8),
        ("gable_roof", [6, 0, 4], false, 35),
        ("hip_roof", [4, 0, 4], false, 25),
    ] {
        let blueprint =
            drawn(json!({ "shape": shape, "from": [0, 0, 0], "to": to, "block": "stone", "hollow": hollow }));
        assert_eq!(blueprint.cells.len(), cells, "{shape} {hollow}");
    }
    let dome = drawn(json!({ "shape": "dome", "from": [0, 0, 0], "to": [6, 3, 6], "block": "glass" }));
    assert_eq!(
        [[3, 3, 3], [0, 0, 3], [3, 0, 3], [0, 3, 0]].map(|cell| at(&dome, cell)),
        ["glass", "glass", "nothing", "nothing"]
    );
}

#[test]
fn a_roof_of_stairs_rises_to_a_ridge_and_turns_with_its_states() {
    let mut roof = drawn(
        json!({ "shape": "gable_roof", "from": [0, 0, 0], "to": [5, 0, 4], "block": "oak_stairs", "fill": "stone" }),
    );
    let seen = [[2, 0, 0], [2, 1, 3], [2, 2, 2], [0, 1, 2], [2, 1, 2]].map(|cell| at(&roof, cell));
    assert_eq!(seen, ["oak_stairs[facing=south]", "oak_stairs[facing=north]", "oak_slab", "stone", "nothing"]);
    roof.turn(Turn { mirror: Some(Axis::Z), quarters: 1 });
    assert_eq!(at(&roof, [3, 1, 2]), "oak_stairs[facing=west]");
    roof.replace(&[("roof".into(), "stone bricks".into())].into(), &Inventory::default()).unwrap();
    assert_eq!(
        [[3, 1, 2], [2, 2, 2], [2, 1, 0]].map(|cell| at(&roof, cell)),
        ["stone_brick_stairs[facing=west]", "stone_brick_slab", "stone"]
    );
}

#[test]
fn a_drawing_past_the_limit_is_refused_before_it_is_drawn() {
    let huge =
        serde_json::from_value(json!({ "shape": "box", "from": [0, 0, 0], "to": [4000, 300, 4000], "block": "stone" }));
    assert!(shapes::draw(&[huge.unwrap()], &Inventory::default()).unwrap_err().message.contains("the most is 2000000"));
}

#[test]
fn every_shipped_design_draws_in_every_wood_and_in_stone() {
    let inventory = Inventory::default();
    for name in designs::names(None).unwrap() {
        let design = Design::load(&name, None).unwrap();
        for (wood, material) in [("oak", None), ("crimson", None), ("bamboo", None), ("birch", Some("cobblestone"))] {
            let material = material.map(|typed| materials::named(typed, &inventory).unwrap());
            let is_stone = material.is_some();
            let blueprint = design
                .draw(design.size, &Palette { wood, material, inventory: &inventory, is_creative: false })
                .unwrap();
            let has = |block: &str| blueprint.pieces(None).iter().any(|piece| piece.block.starts_with(block));
            assert!(name == "field" || has(if is_stone { "cobblestone" } else { wood }), "{name} of {wood}");
            assert!(!has("birch_planks"), "{name}");
        }
    }
}

#[test]
fn a_spot_is_dry_and_clear_of_buildings_with_its_door_to_the_onlooker() {
    let (terrain, _chunks) = flat();
    terrain.fill([-20, 63, 2], [20, 63, 30], "water");
    terrain.fill([2, 64, -20], [2, 64, 1], "oak_fence");
    let onlooker = Onlooker { feet: BlockPos::new(0, 64, 0), looks: Direction::South };
    let spot = siting::choose(&terrain, [5, 3, 5], &onlooker, &[], &[]).unwrap();
    let (low, high) = corners(spot.origin, spot.origin + spot.turn.cell(BlockPos::new(4, 0, 4)));
    assert!(high.z < 1 && !(low.x - 1..=high.x + 1).contains(&2) && low.y == 64, "{low} to {high}");
    let door = spot.origin + spot.turn.cell(BlockPos::new(2, 0, 0));
    assert_eq!(spot.turn.direction(Direction::North), Direction::nearest((onlooker.feet - door).to_vec3_floored()));
    let (bridge, length) = siting::crossing(&terrain, 3, &onlooker).unwrap();
    assert_eq!((bridge.origin, length), (BlockPos::new(-1, 64, 2), 29));
}

fn packed(root: NbtCompound) -> Vec<u8> {
    let mut bytes = Vec::new();
    BaseNbt::new("", root).write(&mut bytes);
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    file.write_all(&bytes).unwrap();
    file.finish().unwrap()
}

fn palette(names: &[&str]) -> NbtTag {
    NbtTag::List(NbtList::Compound(names.iter().map(|name| [("Name", NbtTag::from(*name))].into()).collect()))
}

#[test]
fn a_saved_schematic_reads_back_with_its_states() {
    let texts = ["stone", "oak_stairs[facing=west,half=top]", "air", "oak_log[axis=x]"];
    let file = schematic::sponge::write(BlockPos::new(2, 1, 2), texts.into_iter().map(blocks::parse)).unwrap();
    let blueprint = schematic::read("a.schem", &file).unwrap();
    assert_eq!([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]].map(|cell| at(&blueprint, cell)), texts);
    for length in 0..file.len() {
        assert!(schematic::read("a.schem", &file[..length]).unwrap_err().message.contains("a.schem is damaged"));
    }
}

#[test]
fn sponge_3_is_read_with_old_names_brought_up_to_date_and_a_huge_one_refused() {
    let file = |width: i16, side: i16| {
        let names = ["minecraft:grass", "minecraft:chain[axis=x]", "minecraft:water[level=0]", "somemod:pipe"];
        let mut numbers = NbtCompound::new();
        (0..).zip(names).for_each(|(number, name): (i32, _)| numbers.insert(name, number));
        let blocks =
            NbtTag::from([("Palette", NbtTag::Compound(numbers)), ("Data", NbtTag::ByteArray(vec![0, 1, 2, 3]))]);
        let size =
            [("Width", width), ("Height", side), ("Length", side)].map(|(name, size)| (name, NbtTag::Short(size)));
        let mut fields = NbtCompound::from([("Version", 3.into()), ("DataVersion", 3465.into()), ("Blocks", blocks)]);
        size.into_iter().for_each(|(name, size)| fields.insert(name, size));
        packed([("Schematic", NbtTag::Compound(fields))].into())
    };
    let blueprint = schematic::read("a", &file(4, 1)).unwrap();
    assert_eq!([0, 1, 2].map(|x| at(&blueprint, [x, 0, 0])), ["short_grass", "iron_chain[axis=x]", "nothing"]);
    assert_eq!(blueprint.remarks[0].to_string(), "Left out, since I cannot place it: 1 somemod:pipe, 1 water.");
    assert!(schematic::read("a", &file(5, 1)).unwrap_err().message.contains("fewer blocks"));
    assert!(schematic::read("a", &file(-1, -1)).unwrap_err().message.contains("the most is"));
}

#[test]
fn a_litematic_region_may_be_backwards_and_its_numbers_lie_across_words() {
    // Five kinds take three bits, so the 22nd number starts at the first word's last bit. It is 3.
    let triple = |x: i32, y: i32, z: i32| NbtTag::from([("x", NbtTag::Int(x)), ("y", y.into()), ("z", z.into())]);
    let region = NbtTag::from([
        ("Position", triple(5, 9, 0)),
        ("Size", triple(-11, -2, 1)),
        (
            "BlockStatePalette",
            palette(&["minecraft:air", "minecraft:dirt", "minecraft:sand", "minecraft:glass", "minecraft:stone"]),
        ),
        ("BlockStates", NbtTag::LongArray(vec![i64::MIN | 4, 1])),
    ]);
    let blueprint = schematic::read("a", &packed([("Regions", NbtTag::from([("Main", region)]))].into())).unwrap();
    assert_eq!([[0, 0, 0], [1, 0, 0], [10, 1, 0]].map(|cell| at(&blueprint, cell)), ["stone", "air", "glass"]);
}

#[test]
fn a_structure_file_leaves_unlisted_cells_and_a_jigsaw_becomes_its_final_state() {
    let ints = |numbers: [i32; 3]| NbtTag::List(NbtList::Int(numbers.into()));
    let jigsaw = NbtTag::from([("final_state", NbtTag::from("minecraft:infested_stone"))]);
    let blocks = vec![
        [("pos", ints([0, 1, 0])), ("state", 0.into())].into(),
        [("pos", ints([1, 1, 0])), ("state", 1.into()), ("nbt", jigsaw)].into(),
    ];
    let fields = [
        ("size", ints([2, 2, 1])),
        ("DataVersion", 1631.into()),
        ("palette", palette(&["minecraft:stone_slab", "minecraft:jigsaw"])),
        ("blocks", NbtTag::List(NbtList::Compound(blocks))),
    ];
    let mut blueprint = schematic::read("a", &packed(fields.into())).unwrap();
    blueprint.use_stand_ins();
    assert_eq!(
        [[0, 0, 0], [0, 1, 0], [1, 1, 0]].map(|cell| at(&blueprint, cell)),
        ["nothing", "smooth_stone_slab", "stone"]
    );
}

#[test]
fn no_name_reaches_outside_its_folder_and_no_file_is_replaced_unasked() {
    let data = tempfile::tempdir().unwrap();
    let outside = data.path().join("outside.schem");
    std::fs::write(&outside, "x").unwrap();
    let folder = Folder::schematics(data.path());
    assert_eq!(folder.write("My_Barn", b"1", false).unwrap(), "My_Barn.schem");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, folder.path.join("link.schem")).unwrap();
    for name in ["../outside.schem", "..\\outside", outside.to_str().unwrap(), ""] {
        assert!(folder.find(name).is_err() && folder.write(name, b"2", true).is_err(), "{name}");
    }
    assert!(folder.find("link").is_err() && folder.write("My_Barn", b"2", false).is_err());
    assert_eq!(folder.read(&folder.find("my barn").unwrap(), 9).unwrap(), b"1");
}

#[test]
fn a_users_design_is_found_by_its_file_and_a_mistake_by_its_line() {
    let data = tempfile::tempdir().unwrap();
    let folder = Folder::designs(data.path());
    let post = "\u{feff}size = [1, 4, 1]\r\n[[shapes]]\r\nshape = \"line\"\r\nfrom = [0, 0, 0]\r\nto = [0, \"H - 1\", 0]\r\nblock = \"Stone\"\r\n";
    folder.write("Lamp post", post.as_bytes(), false).unwrap();
    folder.write("broken", post.replace("block =", "blok =").as_bytes(), false).unwrap();
    let palette = Palette { wood: "oak", material: None, inventory: &Inventory::default(), is_creative: false };
    assert_eq!(Design::load("lamp_post", Some(&folder)).unwrap().draw([1, 6, 1], &palette).unwrap().cells.len(), 6);
    assert!(Design::load("broken", Some(&folder)).err().unwrap().message.contains("line 6: unknown field `blok`"));
}
