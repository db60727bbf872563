//! The API reference, made from the OpenAPI document.

use std::sync::LazyLock;

use askama::Template;
use axum::response::Response;
use axum::routing::get;
use serde_json::Value;
use tallyard_competition::markdown;

use super::format::grouped;
use super::frame::Frame;
use crate::error::Result;
use crate::http::api;
use crate::http::routes::Routes;

static REFERENCE: LazyLock<Reference> =
    LazyLock::new(|| Reference::of(&serde_json::to_value(api::document()).unwrap_or_default()));

pub fn routes() -> Routes {
    Routes::default().add("/reference", get(show))
}

#[derive(Template)]
#[template(path = "reference.html")]
struct ReferencePage<'a> {
    frame: &'a Frame,
    reference: &'static Reference,
}

struct Reference {
    /// By tag.
    groups: Vec<(String, Vec<Operation>)>,
    schemas: Vec<Item>,
}

struct Operation {
    method: String,
    path: String,
    summary: String,
    parameters: Vec<Item>,
    /// By media type.
    bodies: Vec<Item>,
    /// By status.
    answers: Vec<Item>,
}

/// Something with a name and a type: a parameter, a body, a schema, or a field of one.
struct Item {
    name: String,
    kind: String,
    /// The named schema that `kind` mentions.
    schema: Option<String>,
    is_optional: bool,
    /// HTML.
    description: String,
    fields: Vec<Item>,
}

async fn show(frame: Frame) -> Result<Response> {
    frame.render(ReferencePage { frame: &frame, reference: &REFERENCE })
}

impl Reference {
    fn of(document: &Value) -> Self {
        let operations = members(&document["paths"]).flat_map(|(path, methods)| {
            members(methods).map(move |(method, operation)| {
                (text(&operation["tags"][0]).to_owned(), Operation::of(method, path, operation))
            })
        });
        let mut groups = grouped(operations);
        groups.sort_by(|left, right| left.0.cmp(&right.0));
        let schemas =
            members(&document["components"]["schemas"]).map(|(name, schema)| Item::of(name, schema, schema));
        Self { groups, schemas: schemas.collect() }
    }
}

impl Operation {
    fn of(method: &str, path: &str, operation: &Value) -> Self {
        let parameters = elements(&operation["parameters"]).filter(|parameter| parameter["in"] != "path");
        let parameters = parameters.map(|parameter| Item {
            is_optional: parameter["required"] != true,
            ..Item::of(
                &format!("{} ({})", text(&parameter["name"]), text(&parameter["in"])),
                &parameter["schema"],
                parameter,
            )
        });
        let body = &operation["requestBody"];
        let bodies =
            members(&body["content"]).map(|(media, content)| Item::of(media, &content["schema"], body));
        let answers = members(&operation["responses"]).filter(|(status, _)| *status != "4XX").map(
            |(status, answer)| {
                let schema = members(&answer["content"])
                    .next()
                    .map_or(&Value::Null, |(_, content)| &content["schema"]);
                Item::of(status, schema, answer)
            },
        );
        Self {
            method: method.to_uppercase(),
            path: path.trim_start_matches("/api/v1").to_owned(),
            summary: text(&operation["summary"]).replace('`', ""),
            parameters: parameters.collect(),
            bodies: bodies.collect(),
            answers: answers.collect(),
        }
    }
}

impl Item {
    fn of(name: &str, schema: &Value, described: &Value) -> Self {
        let mut mentioned = None;
        let parts = || [schema].into_iter().chain(elements(&schema["allOf"]));
        let fields = parts().flat_map(|part| {
            members(&part["properties"]).map(move |(name, field)| Self {
                is_optional: !elements(&part["required"]).any(|required| required == name),
                ..Self::of(name, field, field)
            })
        });
        // The description of an optional reference sits on the reference.
        let mut descriptions = [described].into_iter().chain(elements(&schema["oneOf"]));
        Self {
            name: name.to_owned(),
            kind: kind(schema, &mut mentioned),
            schema: mentioned,
            is_optional: false,
            description: descriptions
                .find_map(|part| part["description"].as_str())
                .map(markdown::render)
                .unwrap_or_default(),
            fields: fields.collect(),
        }
    }
}

/// A schema's type in words.
fn kind(schema: &Value, mentioned: &mut Option<String>) -> String {
    if let Some((_, name)) = text(&schema["$ref"]).rsplit_once('/') {
        return mentioned.insert(name.to_owned()).clone();
    }
    for (key, conjunction) in [("oneOf", " or "), ("allOf", " and ")] {
        if schema[key].is_array() {
            return elements(&schema[key])
                .map(|part| kind(part, mentioned))
                .collect::<Vec<_>>()
                .join(conjunction);
        }
    }
    if schema["enum"].is_array() {
        return elements(&schema["enum"]).map(Value::to_string).collect::<Vec<_>>().join(" or ");
    }
    if schema.is_null() {
        return "no body".to_owned();
    }
    let names = elements(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
    let words = names.map(|name| match (name, text(&schema["format"])) {
        ("array", _) => format!("list of {}", kind(&schema["items"], mentioned)),
        ("string", format @ ("binary" | "date-time")) => format.to_owned(),
        _ => name.to_owned(),
    });
    words.collect::<Vec<_>>().join(" or ")
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
