//! A start-up in each SDK: it reads a mount and a variable and prints, and so can the cases after it.

use super::{Probes, Server, built, model_flags};
use crate::common::Scratch;

const PYTHON: &str = r#"
import json, os, random, uuid

SEEN = []

def look():
    uuid.uuid1()
    with open("/data/note") as file:
        SEEN.append(file.read() + " " + os.environ["MODE"])

def on_startup():
    look()
    print("starting", os.environ["OPENAI_API_KEY"])

def scan_message(text):
    look()
    seen = os.environ.get("OPENAI_BASE_URL") if "address" in text else SEEN
    print(json.dumps(random.random() if "random" in text else seen))
    return []
"#;

const JAVASCRIPT: &str = r#"
import { readFileSync } from "node:fs";

const seen = [];
const look = () => seen.push(`${readFileSync("/data/note", "utf8")} ${process.env.MODE}`);

export async function onStartup() {
  look();
  console.log("starting");
}

export function scanMessage(text) {
  look();
  const shown = text.includes("address") ? process.env.OPENAI_BASE_URL : seen;
  console.log(JSON.stringify(text.includes("random") ? Math.random() : shown));
  return [];
}
"#;

const C: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include "handler_sdk.h"

static char seen[2][64];
static int count;

static void look(void) {
    char note[32] = "";
    FILE *file = fopen("/data/note", "r");
    fread(note, 1, sizeof note - 1, file);
    fclose(file);
    snprintf(seen[count++], sizeof *seen, "%s %s", note, getenv("MODE"));
}

failure_t on_startup(void) {
    look();
    printf("starting");
    return NULL;
}

failure_t scan_message(text_t text, findings_t *findings) {
    look();
    printf("[\"%s\", \"%s\"]\n", seen[0], seen[1]);
    fflush(stdout);
    return NULL;
}
"#;

const GRANTS: &str = "--env MODE=on --mount data::/data --jobs 1";

fn starts_up(scratch: &Scratch, file: &str, source: &str) -> Probes {
    scratch.write(&format!("app/{file}"), source);
    built(scratch, "app --output guest.wasm");
    let probes = ["first", "second", "random 1", "random 2"];
    let probes = Probes::run(scratch, &probes, GRANTS, 0);
    let twice = serde_json::json!(["from the host on", "from the host on"]);
    assert_eq!(probes.printed("first"), twice);
    assert_eq!(probes.printed("second"), twice);
    probes
}

#[test]
fn python_starts_up_once() {
    let (scratch, model) = (Scratch::default(), Server::fine());
    let probes = starts_up(&scratch, "handler.py", PYTHON);
    let address = |flags: &str| {
        Probes::run(&scratch, &["address"], &format!("{GRANTS} {flags}"), 0).printed("address")
    };
    assert_eq!(
        address(&model_flags(&model)),
        "http://model.host.invalid/v1"
    );
    assert!(address("").is_null());
    assert_ne!(probes.printed("random 1"), probes.printed("random 2"));
}

#[test]
fn javascript_starts_up_once() {
    let (scratch, model) = (Scratch::default(), Server::fine());
    let probes = starts_up(&scratch, "handler.js", JAVASCRIPT);
    let flags = format!("{GRANTS} {}", model_flags(&model));
    assert_eq!(
        Probes::run(&scratch, &["address"], &flags, 0).printed("address"),
        "http://model.host.invalid/v1"
    );
    assert_ne!(probes.printed("random 1"), probes.printed("random 2"));
}

#[test]
fn c_starts_up_once() {
    starts_up(&Scratch::default(), "handler.c", C);
}
