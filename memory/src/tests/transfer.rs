//! Export and import.

use echo_tools::Skill;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::{
    ExportPage, Kind,
    transfer::{self, Format},
};

const FORMATS: [Format; 4] = [Format::Jsonl, Format::Arrow, Format::Parquet, Format::Csv];

pub(super) fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Record>, (String, String)> {
    transfer::parse(Path::new(name), bytes.as_ref().to_vec())
}

fn written(records: &[Record], format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    transfer::write(records, format, &mut bytes).unwrap();
    bytes
}

/// Rows that use every field.
pub(super) fn varied_rows() -> Vec<Record> {
    let full = Record {
        world: Some("w".into()),
        player: Some("@Steve".into()),
        private: true,
        importance: 0.25,
        position: Some(Position { x: -1.25, y: 64.0, z: 1e6 }),
        present: vec!["Alex".into(), "a,\"b".into()],
        kind: Some(Kind::Summary),
        source: Some("007".into()),
        ..Record::new(Table::Episodes, "=cmd|' /C calc'!A0\n\"基地\", too")
    };
    let skill = Skill { name: "farm".into(), code: "return `a\r\nb`".into(), version: 1, ..Skill::default() };
    let old = Record { superseded_by: Some("row0".into()), ..fact("'quoted") };
    let rows = [full, old, Record::of_place(&place("home", 0.5)), Record::of_skill(&skill), fact("same"), fact("same")];
    let time = transfer::parse_time("2026-01-02T03:04:05.678901Z").unwrap();
    rows.into_iter()
        .enumerate()
        .map(|(at, row)| Record { id: format!("row{at}"), time, ..row }.checked().unwrap())
        .collect()
}

#[tokio::test]
async fn export_then_import_loses_nothing_in_any_format() {
    let home = Home::new();
    let store = home.open().await;
    store.import(varied_rows()).await;
    let store = home.reopen(store).await;
    let exported: ExportPage = store.ask(export(None, false)).await;
    assert_eq!((&exported.records, exported.next), (&varied_rows(), None));
    for format in FORMATS {
        let file = home.path(&format!("export.{format}"));
        transfer::write_file(&exported.records, format, &file).unwrap();
        let records = transfer::read_file(&file).unwrap();
        assert_eq!(records, varied_rows(), "{format}");
        let again = store.import(records).await;
        assert_eq!((again.imported, again.skipped), (0, 6));
        assert_eq!(read(&format!("empty.{format}"), written(&[], format)), Ok(vec![]));
    }
}

#[tokio::test]
async fn a_long_export_comes_in_pages() {
    let home = Home::new();
    let store = home.open().await;
    store.import((0..5001).map(|row| fact(row.to_string())).collect()).await;
    let first: ExportPage = store.ask(export(None, false)).await;
    let last: ExportPage = store.ask(export(first.next, false)).await;
    assert_eq!((first.records.len(), texts(last.records), last.next), (5000, vec!["5000".into()], None));
}

#[tokio::test]
async fn an_import_is_whole_or_absent_and_never_overwrites() {
    let home = Home::new();
    let store = home.open().await;
    let error = store.handle(Request::Import { records: vec![fact("good"), fact("")] }).await.unwrap_err();
    assert!(error.to_string().starts_with("Row 2: The text is empty") && store.all().await.is_empty());
    for text in ["first file", "second file", "second file"] {
        store.import(read("a.jsonl", json!({ "id": 1, "text": text, "kind": "tip" }).to_string()).unwrap()).await;
    }
    let rows = store.all().await;
    assert_eq!(json!(rows[0].data), json!({ "kind": "tip" }));
    assert_eq!(texts(rows), ["first file", "second file"]);
}

#[test]
fn no_csv_cell_starts_a_formula() {
    let rows = ["=1+1", "+1", "-1+2", "@SUM(A1)", "＝1"].map(fact);
    let bytes = written(&rows, Format::Csv);
    let cells: Vec<_> = csv::Reader::from_reader(&*bytes).records().map(|row| row.unwrap()[2].to_owned()).collect();
    assert_eq!(cells, ["'=1+1", "'+1", "'-1+2", "'@SUM(A1)", "'＝1"]);
}

#[test]
fn a_bom_crlf_utf16_or_blank_lines_read_the_same() {
    for (name, clean, expected) in [
        ("a.jsonl", "{\"text\":\"one 基地\"}\n{\"text\":\"two\"}\n", ["one 基地", "two"]),
        ("no-extension", "{\"text\":\"one\"}\n{\"text\":\"two\"}", ["one", "two"]),
        ("a.CSV", "Text,player\none 基地,Steve\ntwo,\n", ["one 基地", "two"]),
        ("a.txt", "one 基地\ntwo\n", ["one 基地", "two"]),
        (
            "a.md",
            "# Cow\nGives **milk**.\n## Drops\n- leather\n- beef\n",
            ["Cow: Gives milk.", "Cow > Drops: leather\nbeef"],
        ),
    ] {
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        for bytes in [
            clean.into(),
            format!("\n{}\n", clean.replace('\n', "\n\n")).into_bytes(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            windows.into_bytes(),
        ] {
            assert_eq!(texts(read(name, &bytes).unwrap()), expected, "{name}: {bytes:?}");
        }
    }
}

#[test]
fn a_spreadsheets_delimiter_and_decimal_mark_are_found() {
    for (name, file) in [
        ("a.csv", "importance,text\n\"0,25\",\"one, two; three\""),
        ("a.csv", "Importance;Text\n0,25;\"one, two; three\""),
        ("a.csv", "\"importance\";\"text\"\n0.25;\"one, two; three\""),
        ("a.csv", "sep=|\r\nimportance|text\r\n0,25|one, two; three"),
        ("a.csv", "importance\ttext\n0.25\tone, two; three"),
        ("a.tsv", "importance\ttext\n0.25\tone, two; three"),
    ] {
        let rows: Vec<_> = read(name, file).unwrap().into_iter().map(|row| (row.importance, row.text)).collect();
        assert_eq!(rows, [(0.25, "one, two; three".into())], "{file}");
    }
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    for (name, bytes, problem) in [
        ("a.jsonl", &b"{\"text\":\"a\"}\n\n{\"text\":"[..], "not JSON"),
        ("a.jsonl", b"\r\n{\"text\":\"a\"}\r\n{\"words\":\"b\"}", "no \"text\""),
        ("a.jsonl", b"\n\n{\"text\":\"a\",\"importance\":\"high\"}", "a number from 0 to 1"),
        ("a.jsonl", b"\n\n{\"text\":\"a\",\"private\":3}", "\"private\" is wrong"),
        ("a.csv", b"sep=;\ntext;time\na;soon", "not a time"),
        ("a.csv", b"\n\nNote;Who\na;b", "among \"note, who\""),
        ("a.jsonl", b"\n\n{\"text\":\"a\",\"table\":\"places\"}", "needs a name"),
        ("a.csv", b"text,time\n\na,soon", "not a time"),
        ("a.csv", b"text\na\nb,c", "more cells"),
        ("a.txt", b"caf\xc3\xa9 caf\xc3\xa9\nb\ncaf\xe9", "Save the file as UTF-8"),
    ] {
        let (place, found) = read(name, bytes).unwrap_err();
        assert!(place == "line 3" && found.contains(problem), "{place}: {found}");
    }
}

#[test]
fn long_prose_becomes_short_passages_with_their_source_and_every_word() {
    let prose = format!("{} {}", "Creepers fear cats. ".repeat(100), "字".repeat(1000));
    let passages = read("dir/mobs.md", format!("# Mobs\n{prose}")).unwrap();
    assert!(passages.iter().all(|it| it.text.len() <= 806 && it.source.as_deref() == Some("mobs.md")));
    assert_eq!(texts(passages).concat().replace("Mobs: ", "").replace(' ', ""), prose.replace(' ', ""));
    let wrapped = "A creeper walks up to the nearest player without any sound and\nthen explodes.";
    assert_eq!(texts(read("a.txt", wrapped).unwrap()), [wrapped.replace('\n', " ")]);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_text_survives_every_format(text in "[='\"\\-,\n\r\t a]{0,4}\\PC{0,12}", player in "['=\" ]?\\PC{0,4}") {
        let request = Some(text.clone());
        let record = Record { player: Some(player), request, public: true, role: Some(Role::Guest), ..fact(text) };
        if let Ok(record) = record.checked() {
            for format in FORMATS {
                let bytes = written(std::slice::from_ref(&record), format);
                prop_assert_eq!(read(&format!("a.{format}"), bytes), Ok(vec![record.clone()]));
            }
        }
    }

    #[test]
    fn a_damaged_text_file_gives_sound_rows_or_an_error(at: prop::sample::Index, byte: u8, is_csv: bool) {
        let mut bytes = written(&varied_rows(), if is_csv { Format::Csv } else { Format::Jsonl });
        *at.get_mut(&mut bytes) = byte;
        for name in ["a.csv", "a.jsonl", "a.md", "a.txt", "a.arrow", "a.parquet"] {
            prop_assert!(read(name, &bytes).into_iter().flatten().all(|row| row.clone().checked() == Ok(row)));
        }
    }
}
