//! Rebuilds when a file is added to an SDK, the templates or the WIT.

fn main() {
    println!("cargo::rerun-if-changed=../../guests/sdk");
    println!("cargo::rerun-if-changed=../../guests/templates");
    println!("cargo::rerun-if-changed=../../guests/agentdojo");
    println!("cargo::rerun-if-changed=../../wit");
}
