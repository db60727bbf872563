//! One document's objects, checked and ready to compare.

use super::text::Text;

/// Its objects are sorted by class. In a response every slot has one alternative, every fill has one value
/// and at most one tag, and nothing is optional.
#[derive(Clone, Debug, Default)]
pub(super) struct Document {
    pub objects: Vec<Object>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Object {
    pub class: usize,
    pub optional: bool,
    /// Only those with fills, in the schema's order.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    /// Its place in the schema.
    pub id: usize,
    pub optional: bool,
    /// At least one, and none is empty.
    pub alternatives: Vec<Vec<Fill>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fill {
    /// At least one.
    pub values: Vec<Value>,
    pub tags: Vec<Text>,
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value {
    Symbol(Text),
    String(Text),
    Path(Text),
    /// The target's place in the document.
    Pointer(usize),
}

impl Value {
    pub fn text(&self) -> Option<&Text> {
        match self {
            Self::Symbol(text) | Self::String(text) | Self::Path(text) => Some(text),
            Self::Pointer(_) => None,
        }
    }

    pub fn target(&self) -> Option<usize> {
        if let Self::Pointer(target) = *self { Some(target) } else { None }
    }
}

impl Fill {
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.values.iter().filter_map(Value::target)
    }
}

impl Slot {
    /// The first alternative, which is all that a response has.
    pub fn fills(&self) -> &[Fill] {
        &self.alternatives[0]
    }

    /// Through any alternative.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.alternatives.iter().flatten().flat_map(Fill::targets)
    }
}

impl Object {
    pub fn slot(&self, id: usize) -> Option<&Slot> {
        self.slots.binary_search_by_key(&id, |slot| slot.id).ok().map(|place| &self.slots[place])
    }

    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flat_map(Slot::targets)
    }
}

impl Document {
    pub fn has_pointers(&self) -> bool {
        self.objects.iter().any(|object| object.targets().next().is_some())
    }

    /// The places of the objects of one class.
    pub fn of_class(&self, class: usize) -> std::ops::Range<usize> {
        let start = self.objects.partition_point(|object| object.class < class);
        start..self.objects.partition_point(|object| object.class <= class)
    }

    /// Answers everything, with the first of every choice.
    pub fn into_response(mut self) -> Self {
        for object in &mut self.objects {
            object.optional = false;
            for slot in &mut object.slots {
                slot.optional = false;
                slot.alternatives.truncate(1);
                for fill in &mut slot.alternatives[0] {
                    fill.optional = false;
                    fill.values.truncate(1);
                    fill.tags.truncate(1);
                }
            }
        }
        self
    }

    /// Puts the object at `order[place]` in each place. Pointers follow their targets.
    pub fn rearrange(&mut self, order: &[usize]) {
        let mut places = vec![0; order.len()];
        for (place, &former) in order.iter().enumerate() {
            places[former] = place;
        }
        self.objects = order.iter().map(|&former| std::mem::take(&mut self.objects[former])).collect();
        let slots = self.objects.iter_mut().flat_map(|object| &mut object.slots);
        for fill in slots.flat_map(|slot| &mut slot.alternatives).flatten() {
            for value in &mut fill.values {
                if let Value::Pointer(target) = value {
                    *target = places[*target];
                }
            }
        }
    }
}
