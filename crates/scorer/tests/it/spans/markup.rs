use tallyard_scorer::Files;

use super::{gold_error, tallies};
use crate::support::{files, refusal, report, scorer, warnings};

const MAIL: &str = "From <0.1@host>\n<p>By <who>Dr. Żak</who> & co at <when><hour>2</hour> pm</when>\n";
const INLINE: &str = "preset = 'inline'\nlabels = ['who', 'when', 'hour']\nunscored = ['p']";

fn file(text: &str) -> Files {
    files(&[("a.txt", text)])
}

#[test]
fn only_declared_names_are_tags_and_spacing_and_case_do_not_matter() {
    let prediction = "From <0.1@host>\r\nby  <WHO> Dr.\r\nŻak </WHO>& co at <when><hour>2 pm</when></hour>";
    assert_eq!(tallies(&report(&scorer(INLINE), &file(MAIL), &file(prediction))), [2, 0, 1, 0, 0, 0]);
}

#[test]
fn without_declared_labels_a_tag_is_a_name_that_the_file_closes() {
    let prediction = MAIL.replace("who", "name");
    assert_eq!(
        tallies(&report(&scorer("preset = 'inline'"), &file(MAIL), &file(&prediction))),
        [2, 0, 0, 1, 1, 0]
    );
}

#[test]
fn a_changed_text_or_a_broken_tag_is_named() {
    let refused = |from, to| refusal(&scorer(INLINE), &file(MAIL), &file(&MAIL.replace(from, to)));
    assert_eq!(
        refused("Żak", "Zak"),
        r#"a.txt:2: the text was changed: expected "Żak & co at 2 pm", found "Zak & co at 2 pm""#
    );
    assert!(refused("who", "name").ends_with("which is not one of the task's tags"));
    assert_eq!(refused("</who>", ""), r#"a.txt:2: this "<who>" is never closed"#);
    assert_eq!(refused("<who>", ""), r#"a.txt:2: this "</who>" closes no tag"#);
    assert_eq!(refused("co", "co<who> </who>"), "a.txt:2: this tag encloses no text");
}

#[test]
fn inline_inputs_are_the_text_without_its_tags() {
    let gold = scorer(INLINE).load_gold(&file(MAIL)).unwrap();
    assert_eq!(gold.sample_prediction(), file("From <0.1@host>\nBy Dr. Żak & co at 2 pm\n"));
    assert!(gold.check_inputs(&gold.sample_prediction()).is_empty());
    assert_eq!(gold.check_inputs(&file("From")).total(), 1);
    assert!(gold.revealed_by(&gold.sample_prediction()).is_empty());
    assert_eq!(gold.revealed_by(&files(&[("b", MAIL)])), ["b"]);
}

const KEY: &str = r#"<DOC>
<DOCNO> 7 </DOCNO>
<ENAMEX TYPE="ORGANIZATION" ALT="Acme|the Acme">Acme Mills</ENAMEX> and the <ENAMEX TYPE="PERSON">Smiths</ENAMEX>
</DOC>
<DOC>
<DOCNO> 8 </DOCNO>
<TIMEX TYPE="DATE" STATUS="OPT">today</TIMEX>, <NUMEX TYPE="MONEY">$5</NUMEX>
</DOC>"#;

#[test]
fn muc_keys_have_alternatives_and_optional_entities() {
    let (scorer, key) = (scorer("preset = 'muc-ne'"), file(&KEY.replace("|the Acme", "|Mills and")));
    let response =
        file("<doc><docno>7</docno>\n<enamex type=organization>Acme</enamex> Mills and the Smiths</doc>");
    assert_eq!(tallies(&report(&scorer, &key, &response)), [1, 0, 0, 2, 0, 1]);
    assert_eq!(
        warnings(&scorer, &key, &response),
        r#"a.txt: the document "8" is missing, so its spans count as missed"#
    );
    let best = scorer.report(&scorer.load_gold(&key).unwrap().score_itself().unwrap(), None);
    assert_eq!(tallies(&best), [4, 0, 0, 0, 0, 0]);
}

#[test]
fn a_broken_muc_key_is_refused() {
    let key = KEY.replace(" TYPE=\"MONEY\"", "") + "\n<TIMEX TYPE=\"DATE\">\n<DOC>";
    insta::assert_snapshot!(gold_error("preset = 'muc-ne'", &[("key", &key)]), @r#"
    key:3: the alternative "the Acme" is not in the text here
    key:7: this NUMEX has no TYPE
    key:9: "<TIMEX TYPE="DATE">" is outside any <DOC>
    key:10: this <DOC> is never closed
    "#);
}
