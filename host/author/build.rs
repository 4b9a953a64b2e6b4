//! Rebuilds when a file is added to an SDK or a template.

fn main() {
    println!("cargo::rerun-if-changed=../../guests/sdk");
    println!("cargo::rerun-if-changed=../../guests/templates");
}
