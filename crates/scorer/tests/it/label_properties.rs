//! Laws that hold for every kind of labels and numbers, on seeded random data.

use proptest::prelude::*;
use proptest::sample::Index;
use tallyard_scorer::{Files, Scorer, Statistics};

use crate::support::{files, property_config, report, scorer};
use crate::tables::workbook;

#[derive(Clone, Copy, Debug)]
struct Task {
    preset: &'static str,
    file: &'static str,
    header: &'static str,
    /// `ID` and `ANSWER` are filled in.
    row: &'static str,
    answers: [&'static str; 4],
}

const KEYED: [Task; 3] = [
    Task {
        preset: "classification",
        file: "a.csv",
        header: "id,label\n",
        row: "ID,ANSWER\n",
        answers: ["a", "b", "c", "7"],
    },
    Task {
        preset: "multilabel",
        file: "a.jsonl",
        header: "",
        row: "{\"id\": ID, \"label\": [ANSWER]}\n",
        answers: ["", "1", "1, 2", "\"x\", 2"],
    },
    Task {
        preset: "regression",
        file: "a.tsv",
        header: "id\tscore\n",
        row: "ID\tANSWER\n",
        answers: ["0", "-1.5", "2", "1e3"],
    },
];

const POSITIONAL: [Task; 3] = [
    Task {
        preset: "defteval-1",
        file: "a",
        header: "",
        row: "\"Line ID\"\tANSWER\n",
        answers: ["0", "1", "\"0\"", "1.0"],
    },
    Task {
        preset: "defteval-2",
        file: "a",
        header: "",
        row: "wID\tANSWER\n\n",
        answers: ["O", "B-Term", "I-Term", "B-Term-frag"],
    },
    Task {
        preset: "defteval-3",
        file: "a",
        header: "",
        row: "wID\tANSWER\n\n",
        answers: ["O -1 -1 0", "B-Term T1 T2 AKA", "B-Term T2 T1 AKA", "I-Term T1 T3 Refers-To"],
    },
];

impl Task {
    fn scorer(self) -> Scorer {
        scorer(&format!("preset = '{}'", self.preset))
    }

    fn text(self, rows: impl IntoIterator<Item = (usize, usize)>) -> String {
        let row = |(id, answer): (usize, usize)| {
            self.row.replace("ID", &id.to_string()).replace("ANSWER", self.answers[answer])
        };
        std::iter::once(self.header.to_owned()).chain(rows.into_iter().map(row)).collect()
    }

    fn files(self, answers: impl IntoIterator<Item = usize>) -> Files {
        files(&[(self.file, &self.text(answers.into_iter().enumerate()))])
    }

    fn statistics(self, pairs: &[(usize, usize)]) -> Statistics {
        let gold = self.scorer().load_gold(&self.files(pairs.iter().map(|pair| pair.0))).unwrap();
        gold.validate(&self.files(pairs.iter().map(|pair| pair.1))).unwrap().score()
    }
}

fn any_task() -> impl Strategy<Value = Task> {
    prop::sample::select([KEYED, POSITIONAL].concat())
}

/// Each item's gold and predicted answer.
fn pairs() -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..4usize, 0..4usize), 1..16)
}

fn edits() -> impl Strategy<Value = Vec<(Index, Option<u8>)>> {
    let byte = prop::sample::select(b"\"\t\n\r,;[]{} 01a\\\xff\0".to_vec());
    prop::collection::vec((any::<Index>(), prop::option::of(byte)), 0..4)
}

fn mangled(name: &str, mut bytes: Vec<u8>, edits: &[(Index, Option<u8>)]) -> Files {
    for (place, byte) in edits {
        let place = place.index(bytes.len());
        match byte {
            Some(byte) => bytes.insert(place, *byte),
            None => drop(bytes.remove(place)),
        }
    }
    Files::from_iter([(name.to_owned(), bytes.into())])
}

proptest! {
    #![proptest_config(property_config(128))]

    #[test]
    fn the_order_of_rows_with_ids_never_matters(
        task in prop::sample::select(&KEYED[..]),
        rows in pairs().prop_map(|pairs| pairs.into_iter().enumerate().collect::<Vec<_>>()).prop_shuffle(),
    ) {
        let mut sorted = rows.clone();
        sorted.sort_unstable();
        let side = |rows: &[(usize, (usize, usize))], pick: fn((usize, usize)) -> usize| {
            files(&[(task.file, &task.text(rows.iter().map(|&(id, pair)| (id, pick(pair)))))])
        };
        let gold = side(&sorted, |pair| pair.0);
        let [shuffled, sorted] = [&rows, &sorted].map(|rows| report(&task.scorer(), &gold, &side(rows, |pair| pair.1)));
        prop_assert_eq!(shuffled, sorted);
    }

    #[test]
    fn no_message_or_sample_depends_on_the_gold_labels(task in any_task(), pairs in pairs(), edits in edits()) {
        let prediction = mangled(task.file, task.text(pairs.iter().map(|pair| pair.0).enumerate()).into(), &edits);
        let seen = |gold: Files| {
            let gold = task.scorer().load_gold(&gold).unwrap();
            assert!(gold.validate(&gold.sample_prediction()).is_ok());
            (gold.validate(&prediction).map(|valid| valid.warnings().clone()), gold.sample_prediction())
        };
        prop_assert_eq!(seen(task.files(pairs.iter().map(|pair| pair.0))), seen(task.files(pairs.iter().map(|pair| pair.1))));
    }

    #[test]
    fn weights_of_one_are_the_whole_set(task in any_task(), pairs in pairs()) {
        let (scorer, statistics) = (task.scorer(), task.statistics(&pairs));
        let (whole, ones) = (scorer.report(&statistics, None), scorer.report(&statistics, Some(&vec![1.0; pairs.len()])));
        for measure in scorer.measures() {
            let expected = whole.scores.get(&measure.name).filter(|_| !measure.whole_set_only);
            prop_assert_eq!(ones.scores.get(&measure.name), expected);
        }
        prop_assert_eq!(ones.tables, whole.tables);
    }

    #[test]
    fn a_weight_is_the_number_of_copies_of_an_item(
        task in prop::sample::select(&KEYED[..]),
        pairs in pairs(),
        mut copies in prop::collection::vec(0..3usize, 16),
    ) {
        copies.truncate(pairs.len());
        copies[0] += 1;
        let copied: Vec<_> = pairs.iter().zip(&copies).flat_map(|(&pair, &copies)| vec![pair; copies]).collect();
        let weights: Vec<f64> = copies.iter().map(|&copies| copies as f64).collect();
        let weighted = task.scorer().report(&task.statistics(&pairs), Some(&weights));
        for (name, expected) in task.scorer().report(&task.statistics(&copied), None).scores.iter() {
            match (weighted.scores.get(name), expected) {
                (Some(found), Some(expected)) => prop_assert!((found - expected).abs() < 1e-9, "{name}"),
                (found, expected) => prop_assert_eq!(found, expected),
            }
        }
    }

    #[test]
    fn mangled_text_is_refused_or_scored_in_full(task in any_task(), pairs in pairs(), edits in edits()) {
        let text = task.text(pairs.iter().map(|pair| pair.0).enumerate());
        let (clean, broken) = (files(&[(task.file, &text)]), mangled(task.file, text.into(), &edits));
        for (gold, prediction) in [(&clean, &broken), (&broken, &clean)] {
            let Ok(gold) = task.scorer().load_gold(gold) else { continue };
            drop((gold.check_inputs(prediction), gold.revealed_by(prediction)));
            if let Ok(valid) = gold.validate(prediction) {
                prop_assert_eq!(valid.score().unit_count(), gold.units().len());
            }
        }
    }

    #[test]
    fn a_mangled_workbook_is_refused_or_scored_in_full(place in any::<Index>(), byte in any::<u8>()) {
        let task = KEYED[0];
        let mut bytes = workbook(&[&task.text([(0, 0), (1, 3)])]);
        *place.get_mut(&mut bytes) = byte;
        let gold = task.scorer().load_gold(&task.files([0, 3])).unwrap();
        if let Ok(valid) = gold.validate(&mangled("a.xlsx", bytes, &[])) {
            prop_assert_eq!(valid.score().unit_count(), 2);
        }
    }
}
