use echo_tools::{BlockPos, Pointing, Sighted};

use super::*;

fn order(line: &str) -> Option<Order> {
    let looking_at = Some(Sighted::Block {
        name: "dirt".into(),
        at: BlockPos { x: 1, y: 63, z: 2 },
        in_front: BlockPos { x: 1, y: 64, z: 2 },
    });
    let pointing =
        Pointing { feet: BlockPos::default(), standing_on: "sand".into(), facing: "south", held: None, looking_at };
    let known = Known {
        speaker: "Sam",
        players: &["Sam".into(), "Alex".into()],
        places: &["Home".into(), "家".into()],
        is_no_place: true,
        pointing: Some(&pointing),
        block_at_hand: Some("glass"),
    };
    parse(line, &known)
}

fn tool(name: &'static str, arguments: Value) -> ToolOrder {
    ToolOrder { name, arguments }
}

#[test]
fn whole_lines_become_tool_calls() {
    for (line, name, arguments) in [
        ("come", "go_to", json!({ "target": "Sam" })),
        ("Come  here, please!", "go_to", json!({ "target": "Sam" })),
        ("过来", "go_to", json!({ "target": "Sam" })),
        ("go home", "go_to", json!({ "target": "Home" })),
        ("go to -3, 64, 12", "move_to", json!({ "x": -3, "y": 64, "z": 12 })),
        ("go to bed", "sleep", json!({})),
        ("follow me", "follow", json!({ "player": "Sam" })),
        ("跟着我", "follow", json!({ "player": "Sam" })),
        ("guard alex", "guard", json!({ "player": "Alex" })),
        ("protect home within 12", "protect", json!({ "place": "Home", "radius": 12 })),
        ("remember that Alex likes Cake", "remember", json!({ "text": "Alex likes Cake" })),
        ("记住：基地在河边", "remember", json!({ "text": "基地在河边" })),
        ("collect 5 oak logs", "collect", json!({ "count": 5, "block": "oak logs" })),
        ("收集五个圆石", "collect", json!({ "count": 5, "block": "圆石" })),
        ("get an iron pickaxe please", "obtain", json!({ "count": 1, "item": "iron pickaxe" })),
        ("give me two bread", "give", json!({ "player": "Sam", "count": 2, "item": "bread" })),
        ("给我 3 个圆石", "give", json!({ "player": "Sam", "count": 3, "item": "圆石" })),
        ("place a torch at 1 64 2", "place_block", json!({ "block": "torch", "x": 1, "y": 64, "z": 2 })),
        ("Build a house here", "build", json!({ "design": "house" })),
        ("build a night shelter", "build", json!({ "design": "shelter" })),
        (
            "build me a 9x7 stone brick tower 12 high",
            "build",
            json!({ "width": 9, "length": 7, "material": "stone brick", "design": "tower", "height": 12 }),
        ),
        ("build a wall 20 long", "build", json!({ "design": "wall", "width": 20 })),
        ("用圆石盖一座房子", "build", json!({ "material": "圆石", "design": "house" })),
        ("make the roof cobblestone", "rebuild", json!({ "name": "roof", "material": "cobblestone" })),
        ("take the wall down", "undo", json!({ "name": "wall", "all": true })),
        ("把墙拆了", "undo", json!({ "name": "wall", "all": true })),
        ("come home", "go_to", json!({ "target": "Home" })),
        ("can you come up?", "come_up", json!({})),
        ("go to 120, -40", "move_to", json!({ "x": 120, "z": -40 })),
        ("go to x=120 z=-40", "move_to", json!({ "x": 120, "z": -40 })),
        ("go to the nearest cow", "go_to", json!({ "target": "cow" })),
        ("走到工作台旁边", "go_to", json!({ "target": "工作台" })),
        ("Break that!", "dig_block", json!({ "x": 1, "y": 63, "z": 2 })),
        ("put it there", "place_block", json!({ "block": "glass", "x": 1, "y": 64, "z": 2 })),
        ("把火把放在那里", "place_block", json!({ "block": "火把", "x": 1, "y": 64, "z": 2 })),
        ("get me 3 bread", "bring", json!({ "player": "Sam", "count": 3, "item": "bread" })),
        ("帮我弄两个深板岩砖吧", "bring", json!({ "player": "Sam", "count": 2, "item": "深板岩砖" })),
        ("Where is the iron?", "stock", json!({ "item": "iron" })),
        ("put this away", "put_away", json!({})),
        ("put the coal away", "put_away", json!({ "item": "coal" })),
        ("sort the chests", "sort_chests", json!({})),
        ("you can use this chest", "share_chest", json!({ "x": 1, "y": 63, "z": 2 })),
        ("get 5 iron from the chests", "obtain", json!({ "count": 5, "item": "iron", "from_chests": true })),
        ("Shear the sheep", "tend_animals", json!({ "action": "shear", "animal": "sheep" })),
        ("dig down to y=-20", "dig_mine", json!({ "y": -20 })),
        ("get your things back", "recover_items", json!({})),
        ("take off your armor", "unequip", json!({})),
        ("turn off picking up", "set_reflex", json!({ "reflex": "pick_up", "on": false })),
        ("flee reflex on", "set_reflex", json!({ "reflex": "flee", "on": true })),
        ("Keep yourself busy: gear up", "set_goal", json!({ "goal": "gear up" })),
        ("kill the zombie", "attack", json!({ "target": "zombie" })),
    ] {
        assert_eq!(order(line), Some(Order::Tool(tool(name, arguments))), "{line}");
    }
    assert_eq!(order("STOP!"), Some(Order::Stop));
    assert_eq!(order("停下"), Some(Order::Stop));
    assert_eq!(order("trust alex"), Some(Order::Trust { player: "Alex".into(), trusted: true }));
}

#[test]
fn anything_ambiguous_is_left_to_the_model() {
    for line in [
        "come here and remember that this is our base",
        "don't stop",
        "stop digging and build a wall",
        "remember when we met?",
        "remember to feed the cows",
        "get lost",
        "make yourself useful",
        "collect 5 oak logs and 3 stone",
        "collect 0 dirt",
        "go away",
        "follow the river",
        "kill Alex",
        "trust me",
        "turn off the lights",
        "go on",
        "when it gets dark, tell me a story",
        "thence come",
        "",
    ] {
        assert_eq!(order(line), None, "{line}");
    }
}

#[test]
fn orders_in_a_row_wait_for_each_other() {
    let come = || tool("go_to", json!({ "target": "Sam" }));
    for line in ["then come here", "When you’re done, come here.", "come here afterwards", "然后过来", "做完以后，过来"]
    {
        assert_eq!(order(line), Some(Order::Series { orders: vec![come()], waits: true }), "{line}");
    }
    let orders = vec![tool("farm", json!({})), come(), tool("stay", json!({}))];
    assert_eq!(order("harvest, then come and then stay here"), Some(Order::Series { orders, waits: false }));
    assert_eq!(for_later("then build a tower"), Some("build a tower"));
}

#[test]
fn a_trigger_before_or_after_an_order_makes_a_standing_order() {
    for (line, when, name, arguments) in [
        ("When it gets dark, come home", "dusk", "go_to", json!({ "target": "Home" })),
        ("come home at night", "dusk", "go_to", json!({ "target": "Home" })),
        ("天黑了就回家", "dusk", "go_to", json!({ "target": "家" })),
        ("harvest every 10 minutes", "every 10 minutes", "farm", json!({})),
        ("if you die, get your stuff back", "death", "recover_items", json!({})),
        ("when I join, come to me", "Sam arrives", "go_to", json!({ "target": "Sam" })),
    ] {
        let wanted = tool("standing_order", json!({ "when": when, "tool": name, "arguments": arguments }));
        assert_eq!(order(line), Some(Order::Tool(wanted)), "{line}");
    }
}

#[test]
fn an_order_that_points_at_nothing_is_never_guessed_at() {
    let out_of_sight = parse("break that", &Known { speaker: "Sam", ..Known::default() });
    assert!(matches!(out_of_sight, Some(Order::Unclear(why)) if why.to_string().contains("cannot see you")));
}
