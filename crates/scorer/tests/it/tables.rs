//! Tables in every format, read through the classification preset.

use std::io::{Cursor, Write};

use tallyard_scorer::Files;

use crate::support::{assert_score, files, refusal, report, scorer};

const PRESET: &str = "preset = 'classification'";

fn gold() -> Files {
    files(&[("gold.csv", "id,label\n1,yes\n2,no\n3,1\n4,no\n")])
}

fn one_file(name: &str, bytes: Vec<u8>) -> Files {
    Files::from_iter([(name.to_owned(), bytes.into())])
}

/// A workbook with a sheet for each text of comma-separated rows.
pub fn workbook(sheets: &[&str]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let row = |row: &str| format!("<row>{}</row>", row.split(',').map(cell).collect::<String>());
    let (mut names, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (number, sheet) in sheets.iter().enumerate() {
        names += &format!("<sheet name='s{number}' sheetId='{number}' r:id='r{number}'/>");
        links += &format!(
            "<Relationship Id='r{number}' Type='{RELATIONS}/worksheet' Target='worksheets/{number}.xml'/>"
        );
        let rows: String = sheet.lines().map(row).collect();
        parts.push((
            format!("xl/worksheets/{number}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let root = format!("<Relationship Id='r' Type='{RELATIONS}/officeDocument' Target='xl/workbook.xml'/>");
    parts.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    parts.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")));
    parts.push((
        "xl/workbook.xml".into(),
        format!("<workbook xmlns:r='{RELATIONS}'><sheets>{names}</sheets></workbook>"),
    ));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(
            name,
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )
        .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_table_scores_the_same_however_it_was_saved() {
    let objects = r#"{"id": 1, "label": "yes"},{"ID": "2", "label": "no"},{"label": 1.0, "id": 3},{"id": 4.0, "label": "yes", "p": {}}"#;
    let texts = [
        ("a.csv", "id,label\n4,yes\n3,1\n2,no\n1,yes"),
        (
            "a.CSV",
            "\u{feff}sep=;\r\nResults of run 2\r\n;;\r\nLabel; ID ;\r\nyes;1\r\n\r\nno;2;\r\n1,0;3\r\nyes;4\r\n;;\r\n",
        ),
        ("a.csv", ",id,label,note\r0,1.0,yes,\"a, \"\"b\"\"\nc\"\r1,2.0,no,\r2,3.0,1.0,\r3,4.0,yes,\r"),
        ("a.csv", "\"Final\" run\nid, label\n1, \"yes\"\n2, \"no\"\n3, 1\n4, \"yes\"\n"),
        ("a.tsv", "id\ttext\tlabel\n1\t\"Open\tyes\n2\tx\tno\n3\t\"a\" b\t1\n4\tx\tyes\n"),
        ("a.tsv", "\"id\"\t\"label\"\n1\t\"yes\"\n2\t\"no\"\n3\t1\n4\t\"yes\"\n"),
        ("a.json", &format!(" [\n{objects}\n]\n")),
        ("a.jsonl", &objects.replace("},{", "}\r\n\r\n{")),
        ("answer", &objects.replace("},{", "}\n{")),
    ];
    let utf16 = "\u{feff}id\tlabel\n1\tyes\n2\tno\n3\t1\n4\tyes\n".encode_utf16().flat_map(u16::to_le_bytes);
    let sheets = workbook(&["Notes", "Results\n\n,ID,Label\n,1,yes\n,2.0,no\n,3,1\n,4,yes"]);
    let binary = [one_file("a.txt", utf16.collect()), one_file("a.xlsx", sheets)];
    for prediction in texts.iter().map(|&text| files(&[text])).chain(binary) {
        assert_score(&report(&scorer(PRESET), &gold(), &prediction), "accuracy", 0.75);
    }
}

#[test]
fn column_names_are_settings() {
    let scorer = scorer("preset = 'classification'\nid_column = 'tweet_id'\nlabel_column = 'stance'");
    let gold = files(&[("gold.csv", "id,Tweet ID,stance\n1,7,for\n1,8,against\n")]);
    assert_score(
        &report(&scorer, &gold, &files(&[("a.csv", "tweet_id,stance\n8,for\n7,for")])),
        "accuracy",
        0.5,
    );
}

#[test]
fn unknown_repeated_and_missing_ids_are_all_listed() {
    let prediction = files(&[("a.csv", "id,label\r\n\r\n1,no\r\n9,no\r\n\r\n1,no\r\n,no\r\n3,\r\n")]);
    insta::assert_snapshot!(refusal(&scorer(PRESET), &gold(), &prediction), @r#"
    a.csv:4: no item has the id "9"
    a.csv:6: the id "1" is already on line 3
    a.csv:7: `id` is empty
    a.csv:8: `label`: expected a label, found an empty cell
    a.csv: no row for 2 of the 4 ids: "2", "4"
    "#);
}

#[test]
fn a_table_that_cannot_be_read_is_refused_with_the_cause() {
    for (name, bytes, message) in [
        ("a.csv", &b" \n"[..], ": this file is empty"),
        ("a.csv", b"id,label\n1,caf\xe9\n", ":2: this is not UTF-8 text"),
        (
            "a.csv",
            b"1,yes\n2,no\n",
            r#":1: expected a header row with `id` and `label`, but `id` is missing; found "1", "yes""#,
        ),
        (
            "a.csv",
            b"id,labels\n1,no\n",
            r#":1: expected a header row with `id` and `label`, but `label` is missing; is "labels""#,
        ),
        (
            "a.csv",
            b"id,label,label\n",
            ":1: expected a header row with `id` and `label`, but `label` appears twice",
        ),
        ("a.csv", b"id,label\n1,no\n2,\"no\n3,no\n", ":3: a quote opens a value but does not close"),
        ("a.json", b"[{\"id\": 1, \"label\": 1},\n", ":2: the list is not closed"),
        (
            "a.jsonl",
            b"{\"id\": 1, \"label\": 1}\n{\"id\": 2, \"label\": NaN}",
            ":2: the value that starts here is not valid JSON",
        ),
        ("a.jsonl", b"{\"id\": 1, \"label\": null}", ":1: `label`: expected a value, found null"),
        ("a.json", format!("[[{}0]]", " ".repeat(16 << 20)).as_bytes(), ":1: a row may be at most 16 MiB"),
        ("a.xlsx", b"id,label\n", ": this is not a readable xlsx workbook"),
    ] {
        let found = refusal(&scorer(PRESET), &gold(), &one_file(name, bytes.to_vec()));
        assert!(found.starts_with(&format!("{name}{message}")), "{found}");
    }
}

#[test]
fn a_workbook_that_declares_a_huge_part_is_refused_unread() {
    let mut bytes = workbook(&["id,label"]);
    let directory = bytes.windows(4).position(|signature| signature == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert!(
        refusal(&scorer(PRESET), &gold(), &one_file("a.xlsx", bytes))
            .contains("more than the limit of 256 MiB")
    );
}

#[test]
fn a_long_list_of_problems_is_capped() {
    let rows: String = (10..260).map(|id| format!("{id},no\n")).collect();
    let message = refusal(&scorer(PRESET), &gold(), &files(&[("a.csv", &format!("id,label\n{rows}"))]));
    assert_eq!((message.lines().count(), message.lines().last()), (101, Some("and 151 more")));
}

#[test]
fn the_sample_does_not_show_the_order_of_gold_that_is_sorted_by_label() {
    let gold = scorer(PRESET).load_gold(&files(&[("gold.csv", "id,label\n10,no\n2,no\n1,yes\n")])).unwrap();
    assert_eq!(gold.sample_prediction(), files(&[("gold.csv", "id,label\n1,LABEL\n2,LABEL\n10,LABEL\n")]));
}

#[test]
fn the_sample_of_gold_in_any_format_is_valid() {
    let mut gold = files(&[
        ("a.tsv", "id\tlabel\nx\"y\tno"),
        ("b.json", r#"[{"id": 1, "label": "no"}]"#),
        ("c.jsonl", r#"{"id": "x,y", "label": "no"}"#),
    ]);
    gold.insert("d.xlsx", workbook(&["id,label\n1,no"]));
    let gold = scorer(PRESET).load_gold(&gold).unwrap();
    assert_eq!(gold.validate(&gold.sample_prediction()).unwrap().score().unit_count(), 4);
}

#[test]
fn inputs_are_checked_for_their_ids_and_for_answers() {
    let gold = scorer(PRESET).load_gold(&gold()).unwrap();
    let train = ("train.csv", "id,text,label\n1,a,no\n2,b,no\n3,c,yes\n4,d,1\n5,e,no\n6,f,no\n");
    let clean = files(&[train, ("test.csv", "id,text,label\n1,a,\n2,b,\n3,c,\n4,d,\n"), ("README", "Hello")]);
    assert!(gold.check_inputs(&clean).is_empty());
    assert!(gold.revealed_by(&clean).is_empty());
    let short = files(&[train, ("test.csv", "id,text\n1,a\n2,b\n3,c\n")]);
    assert_eq!(gold.check_inputs(&short).to_string(), r#"test.csv: no row for 1 of the 4 ids: "4""#);
    assert_eq!(
        gold.revealed_by(&files(&[("test.tsv", "class\tid\nno\t4\nyes\t1\nno\t2\n1\t3\n")])),
        ["test.tsv"]
    );
}
