//! The classes of object and their slots: declared in the scorer's table, or else learned from the files.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::text::Cleaner;
use crate::SettingsError;
use crate::formats::templates::Object;
use crate::settings::suggestion;

/// The class of an object that names none, unless exactly one class is declared.
const DEFAULT_CLASS: &str = "TEMPLATE";

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClassDeclaration {
    pub name: String,
    #[serde(default)]
    pub slots: Vec<SlotDeclaration>,
    /// The least sum of weight times F over the slots that lets two objects align.
    #[serde(default)]
    pub threshold: f64,
    /// Two objects align only if, in each group, one slot is alike or all are empty.
    #[serde(default)]
    pub align_on: Vec<Vec<String>>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SlotDeclaration {
    pub name: String,
    /// Without it, each gold fill's syntax says how it is compared.
    #[serde(rename = "type")]
    pub content: Option<Content>,
    #[serde(default)]
    pub values: Vec<String>,
    /// Each value's children.
    #[serde(default)]
    pub hierarchy: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub points_to: Vec<String>,
    #[serde(default)]
    pub min: usize,
    pub max: Option<usize>,
    pub weight: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Set,
    String,
    Path,
    Pointer,
}

#[derive(Clone, Default)]
pub(super) struct Schema {
    /// Names outside it are refused.
    pub is_declared: bool,
    pub classes: Vec<Class>,
    pub slots: Vec<Slot>,
    class_ids: HashMap<String, usize>,
}

#[derive(Clone, Default)]
pub(super) struct Class {
    pub name: String,
    /// In rising order.
    pub slots: Vec<usize>,
    pub threshold: f64,
    pub align_on: Vec<Vec<usize>>,
    slot_ids: HashMap<String, usize>,
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub declared: SlotDeclaration,
    pub class: usize,
    /// It is checked and then left out.
    pub is_unscored: bool,
    /// The plain forms of the legal values. Empty allows any.
    pub legal: HashSet<String>,
    /// Each value's ancestors, all in plain form.
    pub ancestors: HashMap<String, BTreeSet<String>>,
}

/// Names of classes and slots are the same in any letter case.
pub(super) fn name_key(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Slots by class. They are sorted, so that the order of a file cannot reach a tie-break.
type Names<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

pub(super) fn names<'a>(objects: impl Iterator<Item = &'a Object<'a>>) -> Names<'a> {
    let mut names = Names::new();
    for object in objects {
        let slots = names.entry(object.class.as_deref().unwrap_or(DEFAULT_CLASS)).or_default();
        slots.extend(object.slots.iter().map(|slot| &*slot.name));
    }
    names
}

impl Schema {
    pub fn declare(classes: Vec<ClassDeclaration>, cleaner: &Cleaner) -> Result<Self, SettingsError> {
        let mut schema = Self { is_declared: !classes.is_empty(), ..Self::default() };
        let names: Vec<String> = classes.iter().map(|class| class.name.clone()).collect();
        for class in classes {
            let name = class.name.clone();
            schema
                .declare_class(class, &names, cleaner)
                .map_err(|cause| SettingsError::new("objects", format!("`objects`: in `{name}`, {cause}")))?;
        }
        Ok(schema)
    }

    fn declare_class(
        &mut self,
        declared: ClassDeclaration,
        classes: &[String],
        cleaner: &Cleaner,
    ) -> Result<(), String> {
        if self.class(&declared.name).is_some() || declared.name.trim().is_empty() {
            return Err("the name is empty or is declared twice".to_owned());
        }
        if !is_amount(declared.threshold) {
            return Err("`threshold` must be 0 or more".to_owned());
        }
        let class = self.add_class(&declared.name);
        for slot in declared.slots {
            let name = slot.name.clone();
            if self.slot(class, &name).is_some() || name.trim().is_empty() {
                return Err(format!("slot `{name}` has no name or is declared twice"));
            }
            let slot = Slot::declare(slot, class, classes, cleaner);
            self.add_slot(slot.map_err(|cause| format!("slot `{name}`: {cause}"))?);
        }
        let slot = |name: &String| {
            let hint = || suggestion(name, self.slot_names(class));
            self.slot(class, name).ok_or_else(|| format!("`align_on` names no slot `{name}`; {}", hint()))
        };
        let groups = declared.align_on.iter().map(|group| group.iter().map(slot).collect());
        self.classes[class].align_on = groups.collect::<Result<_, _>>()?;
        self.classes[class].threshold = declared.threshold;
        Ok(())
    }

    /// Adds a file's names, unless the names are declared.
    pub fn learn(&mut self, names: Names, is_scored: impl Fn(&str) -> bool) {
        if self.is_declared {
            return;
        }
        for (class, slots) in names {
            let class = self.class(class).unwrap_or_else(|| self.add_class(class));
            for name in slots.into_iter().filter(|name| is_scored(name)) {
                if self.slot(class, name).is_none() {
                    let declared = SlotDeclaration { name: name.trim().to_owned(), ..Default::default() };
                    self.add_slot(Slot { declared, class, ..Slot::default() });
                }
            }
        }
    }

    fn add_class(&mut self, name: &str) -> usize {
        self.class_ids.insert(name_key(name), self.classes.len());
        self.classes.push(Class { name: name.trim().to_owned(), ..Class::default() });
        self.classes.len() - 1
    }

    fn add_slot(&mut self, slot: Slot) {
        let class = &mut self.classes[slot.class];
        class.slot_ids.insert(name_key(&slot.declared.name), self.slots.len());
        class.slots.push(self.slots.len());
        self.slots.push(slot);
    }

    pub fn class(&self, name: &str) -> Option<usize> {
        self.class_ids.get(&name_key(name)).copied()
    }

    pub fn slot(&self, class: usize, name: &str) -> Option<usize> {
        self.classes[class].slot_ids.get(&name_key(name)).copied()
    }

    pub fn default_class(&self) -> &str {
        match self.classes.as_slice() {
            [only] if self.is_declared => &only.name,
            _ => DEFAULT_CLASS,
        }
    }

    pub fn slot_names(&self, class: usize) -> impl Iterator<Item = &str> {
        self.classes[class].slots.iter().map(|&slot| self.slots[slot].declared.name.as_str())
    }

    /// A slot's row in the score table.
    pub fn label(&self, slot: &Slot) -> String {
        let class = &self.classes[slot.class].name;
        let name = &slot.declared.name;
        if self.is_declared && self.classes.len() == 1 { name.clone() } else { format!("{class}.{name}") }
    }
}

fn is_amount(number: f64) -> bool {
    number.is_finite() && number >= 0.0
}

impl Slot {
    fn declare(
        mut declared: SlotDeclaration,
        class: usize,
        classes: &[String],
        cleaner: &Cleaner,
    ) -> Result<Self, String> {
        let has_values = !declared.values.is_empty() || !declared.hierarchy.is_empty();
        if has_values && *declared.content.get_or_insert(Content::Set) != Content::Set {
            return Err("only a `set` has `values` or a `hierarchy`".to_owned());
        }
        if !declared.points_to.is_empty()
            && *declared.content.get_or_insert(Content::Pointer) != Content::Pointer
        {
            return Err("only a `pointer` has `points_to`".to_owned());
        }
        let is_class = |name: &String| classes.iter().any(|class| name_key(class) == name_key(name));
        if let Some(target) = declared.points_to.iter().find(|target| !is_class(target)) {
            let hint = suggestion(target, classes.iter().map(String::as_str));
            return Err(format!("`points_to` names no object `{target}`; {hint}"));
        }
        if declared.max.is_some_and(|max| max < declared.min) {
            return Err("`max` is below `min`".to_owned());
        }
        if !declared.weight.is_none_or(is_amount) {
            return Err("`weight` must be 0 or more".to_owned());
        }
        let legal: HashSet<String> = declared.values.iter().map(|value| cleaner.plain(value)).collect();
        let related =
            || declared.hierarchy.iter().flat_map(|(parent, children)| children.iter().chain([parent]));
        if let Some(value) =
            related().find(|value| !legal.is_empty() && !legal.contains(&cleaner.plain(value)))
        {
            return Err(format!("`{value}` is in the `hierarchy` but not among the `values`"));
        }
        let ancestors = ancestors(&declared.hierarchy, cleaner)?;
        Ok(Self { declared, class, is_unscored: false, legal, ancestors })
    }
}

fn ancestors(
    hierarchy: &BTreeMap<String, Vec<String>>,
    cleaner: &Cleaner,
) -> Result<HashMap<String, BTreeSet<String>>, String> {
    let mut parents: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (parent, children) in hierarchy {
        for child in children {
            parents.entry(cleaner.plain(child)).or_default().push(cleaner.plain(parent));
        }
    }
    let climb = |value: &String| {
        let (mut found, mut pending) = (BTreeSet::new(), vec![value]);
        while let Some(child) = pending.pop() {
            pending.extend(
                parents.get(child).into_iter().flatten().filter(|&parent| found.insert(parent.clone())),
            );
        }
        if found.contains(value) {
            return Err(format!("`{value}` is its own ancestor in the `hierarchy`"));
        }
        Ok((value.clone(), found))
    };
    parents.keys().map(climb).collect()
}
