//! Files as people save them give the same rows as clean ones, or a message that names the line and the cause.

use serde_json::json;

use super::{transfer::read, *};
use crate::transfer::{parse_time, read_file};

fn rows(name: &str, file: impl AsRef<[u8]>) -> Vec<Record> {
    read(name, &file).unwrap_or_else(|problem| panic!("{}: {problem:?}", String::from_utf8_lossy(file.as_ref())))
}

#[test]
fn titles_letter_cases_and_quoted_values_change_nothing() {
    let clean = r#"{"text": "café key", "player": "Sam", "private": true, "importance": 0.8, "time": "2026-03-24"}"#;
    for (name, file) in [
        ("a.jsonl", &br#"{"Text": "caf\u00e9 key", "PLAYER": "Sam", "Private": "yes", "importance": "0.8", "Time": "2026/03/24"}"#[..]),
        ("a.json", b"{\n \"text\": \"caf\xc3\xa9 key\",\n \"player\": \"Sam\", \"private\": 1, \"importance\": 0.8, \"time\": 1774310400\n}\n"),
        ("a.json", br#"{"rows": [{"text": "caf\u00e9 key", "player": "Sam", "private": true, "importance": "80%", "time": "24 March 2026"}]}"#),
        ("a.csv", b"Our notes,,,,\n\nText,Player,Private?,Importance,Time\ncaf\xe9 key,Sam,Y,0.8,3/24/2026\n,,,,\n"),
        ("a.csv", "```csv\ntext,player,private,importance,time\n\u{1b}[1mcafé key\u{1b}[0m,Sam,1,０．８,20260324\n```\n".as_bytes()),
        ("a.csv", b"Notes, March\ntext;player;private;importance;time;\ncaf\xe9 key;Sam;TRUE;0,8;24.03.2026;\n"),
        ("a.csv", b"text, player, private, importance, time\n\"caf\xc3\xa9 key\", \"Sam\", yes, .8, \"Mar 24, 2026\"\n"),
    ] {
        assert_eq!(rows(name, file), rows("a.jsonl", clean), "{}", String::from_utf8_lossy(file));
    }
}

#[test]
fn usual_spellings_of_a_time_agree() {
    for typed in [
        "2026-03-24 18:05",
        "2026/3/24 6:05 PM",
        "24/03/2026 18:05:00",
        "3/24/26 6:05pm",
        "24.03.26 18:05",
        "Tuesday, March 24th, 2026 at 6:05 p.m.",
        "24-Mar-2026 18:05 UTC",
        "Tue, 24 Mar 2026 19:05:00 +0100",
        "2026-03-24 13:05:00.000-05",
        "2026年3月24日 18:05",
        "1774375500000",
    ] {
        assert_eq!(parse_time(typed), parse_time("2026-03-24T18:05:00Z"), "{typed}");
    }
    for typed in ["04-03-26", "26/03/04", "04/03/2026", "2026-02-30", "13:00 PM", "46105", "2026-03-24 18:05 EST"] {
        assert!(parse_time(typed).is_err(), "{typed}");
    }
}

#[test]
fn a_plain_value_settles_the_doubtful_ones_in_its_file() {
    let dates = |file| rows("a.csv", file).iter().map(|row| row.time.format("%F").to_string()).collect::<Vec<_>>();
    assert_eq!(dates("text,time\na,04/03/2026\nb,24/03/2026"), ["2026-03-04", "2026-03-24"]);
    assert_eq!(dates("text,time\na,04/03/2026\nb,03/24/2026"), ["2026-04-03", "2026-03-24"]);
    for (file, z) in [
        ("text,x,y,z\na,0.5,70,\"1,200\"", 1200.0),
        ("text;x;y;z\na;0,5;70;1.200", 1200.0),
        ("text;x;y;z\na;0,5;70;1,200", 1.2),
        ("text,x,y,z\na,1,70,1.200", 1.2),
        ("text,x,y,z\na,1,70,\"−1,200,000\"", -1_200_000.0),
    ] {
        assert_eq!(rows("a.csv", file)[0].position.unwrap().z, z, "{file}");
    }
}

#[test]
fn what_is_doubtful_is_refused_with_its_line_and_no_escape() {
    for (name, file, cause) in [
        ("a.csv", "Title\ntext,x,y,z\nportal,10,70,\"1,200\"", "could be 1200 or 1.2"),
        ("a.csv", "text,time\na,05/05/2026\nb,04/03/2026", "could be 2026-03-04 or 2026-04-03"),
        ("a.csv", "text,player\na,Sam\n\"Base is by the river,Sam\nAlex likes cake,Alex\n", "A quote opens"),
        ("a.csv", "text,player\na,Sam\n\"Base,Sam\nHe said \"hi\",Alex\n", "A quote opens"),
        ("a.csv", "text,private\n\na,maybe", "neither yes nor no"),
        ("a.jsonl", "\n\n{\"text\": \"a\", \"private\": true, \"Private\": false}", "given twice"),
        ("a.json", "[\n{\"text\": \"a\"},\n{\"txt\": \"b\"}\n]", "no \"text\""),
        ("a.jsonl", "\n\n{\"text\": \"a\", \"table\": \"\\u001b]0;title\\u0007\"}", "is not a table"),
        ("a.jsonl", "\n\n{\"text\": \"a\", \"time\": \"\\u009b31m\"}", "is not a time"),
    ] {
        let (place, problem) = read(name, file).unwrap_err();
        assert!(
            place == "line 3" && problem.contains(cause) && !problem.contains(char::is_control),
            "{place}: {problem}"
        );
    }
}

#[test]
fn other_encodings_are_detected() {
    let text = "我们的基地在河边，钻石放在地下室的箱子里。";
    assert_eq!(texts(rows("a.txt", encoding_rs::GBK.encode(text).0)), [text]);
    assert_eq!(texts(rows("a.txt", b"\x93Caf\xe9\x94 costs \x805")), ["“Café” costs €5"]);
}

#[test]
fn markdown_keeps_every_word_and_number() {
    let file = "# Base is at 120 64 -30\n# Rules\nA chest holds 9*3*64 *items*. Use /tpa <player><br>to visit.\n\n\
                3. See the [map](https://map.example)\n## Last words";
    let expected = [
        "Base is at 120 64 -30",
        "Rules: A chest holds 9*3*64 items. Use /tpa <player> to visit.\n3. See the map (https://map.example)",
        "Rules: Last words",
    ];
    assert_eq!(texts(rows("a.md", file)), expected);
}

#[test]
fn columns_that_are_no_field_are_kept() {
    let row = rows("a.csv", "text,x,z,role,Notes\na,1,2,user,b").remove(0);
    assert_eq!(json!(row.data), json!({ "x": "1", "z": "2", "role": "user", "notes": "b" }));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let home = Home::new();
    fs::File::create(home.path("huge.txt")).unwrap().set_len(1 << 40).unwrap();
    assert!(read_file(&home.path("huge.txt")).unwrap_err().to_string().contains("larger than 512 MiB"));
}
