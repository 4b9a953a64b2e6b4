//! Parts an interpreter from the program that was loaded into it.
//!
//! A Python or JavaScript guest is an interpreter's code, which no edit changes, and a snapshot of
//! its memory and globals. Moved to a module of its own, which the rest imports, the snapshot
//! compiles in a moment, and the code is found in the cache.
//!
//! The sandbox does not rest on this: both parts are validated and limited as any guest is.

mod adapter;
mod anatomy;
#[cfg(fuzzing)]
pub mod fuzzing;

use std::convert::Infallible;

use host_core::process::Parent;
use wasm_encoder::{
    Component, ComponentAliasSection, ComponentImportSection, ComponentSectionId, ComponentTypeRef,
    ConstExpr, CoreTypeSection, Encode, EntityType, ExportKind, ExportSection, GlobalSection,
    GlobalType, ImportSection, InstanceSection, MemorySection, MemoryType, Module, ModuleArg,
    ModuleType, RawSection, SectionId, ValType,
    reencode::{Error, Reencode, ReencodeComponent},
};
use wasmparser::{Instance, InstanceSectionReader};

use self::anatomy::{Anatomy, CoreModule, Global, Part};

/// The name under which the code imports the snapshot's module.
pub const IMPORT: &str = "host-snapshot";
const MEMORY: &str = "memory";
const ZEROS: [u8; 4096] = [0; 4096];

/// An interpreter's code and its snapshot, or `None` for a guest that must be compiled whole.
pub fn split(_: &Parent, component: &[u8]) -> Option<[Vec<u8>; 2]> {
    parts(component)
}

/// `None` for a component that is no interpreter, or that would not behave the same in parts.
fn parts(component: &[u8]) -> Option<[Vec<u8>; 2]> {
    let anatomy = Anatomy::of_interpreter(component)?;
    let mut snapshot = snapshot(&anatomy);
    snapshot.section(&anatomy.data);
    Some([code(&anatomy).ok()?, snapshot.finish()])
}

/// As [`split`], for a component of any size, whose memory is to hold `memory` in place of its data.
pub fn split_around(component: &[u8], memory: &[u8]) -> Option<[Vec<u8>; 2]> {
    let mut anatomy = Anatomy::of(component)?;
    anatomy.memory.minimum = (memory.len() >> anatomy.memory.page_size_log2.unwrap_or(16)) as u64;
    anatomy.modules.iter_mut().for_each(adapter::forget_state);
    // Wasmtime maps an image only if most of it is data, as one segment always is.
    let unused = memory.rchunks(ZEROS.len()).take_while(|it| *it == ZEROS);
    let used = &memory[..memory.len() - unused.count() * ZEROS.len()];
    let mut header = vec![1, 0];
    ConstExpr::i32_const(0).encode(&mut header);
    u32::try_from(used.len()).ok()?.encode(&mut header);
    // By hand, since the encoder would copy the data twice more.
    let mut snapshot = snapshot(&anatomy).finish();
    snapshot.push(SectionId::Data.into());
    (u32::try_from(header.len() + used.len()).ok()?).encode(&mut snapshot);
    Some([code(&anatomy).ok()?, [&snapshot, &header, used].concat()])
}

/// The core module that defines and exports the memory and globals, as yet without data.
fn snapshot(anatomy: &Anatomy) -> Module {
    let (mut memories, mut globals) = (MemorySection::new(), GlobalSection::new());
    let mut exports = ExportSection::new();
    memories.memory(anatomy.memory);
    exports.export(MEMORY, ExportKind::Memory, 0);
    for (name, global) in all_globals(anatomy) {
        exports.export(&name, ExportKind::Global, globals.len());
        globals.global(type_of(global), &ConstExpr::i32_const(global.value));
    }
    let mut module = Module::new();
    module.section(&memories).section(&globals);
    module.section(&exports);
    module
}

/// The snapshot's module and its instance come first, so each other one moves up by one.
struct Shift;

impl Reencode for Shift {
    type Error = Infallible;
}

impl ReencodeComponent for Shift {
    fn module_index(&mut self, index: u32) -> u32 {
        index.saturating_add(1)
    }

    fn instance_index(&mut self, index: u32) -> u32 {
        index.saturating_add(1)
    }
}

/// A component that is the same for every program of one interpreter.
fn code(anatomy: &Anatomy) -> Result<Vec<u8>, Error> {
    let mut component = Component::new();
    import_snapshot(anatomy, &mut component);
    for part in &anatomy.parts {
        match part {
            Part::Module(index) => component.section(&RawSection {
                id: ComponentSectionId::CoreModule.into(),
                data: &without_state(anatomy, *index)?,
            }),
            Part::Instances(instances) => {
                component.section(&with_snapshot(anatomy, instances.clone())?)
            }
            Part::Aliases(aliases) => {
                let mut section = ComponentAliasSection::new();
                Shift.parse_component_alias_section(&mut section, aliases.clone())?;
                component.section(&section)
            }
            Part::Other(section) => component.section(section),
        };
    }
    Ok(component.finish())
}

fn import_snapshot(anatomy: &Anatomy, component: &mut Component) {
    let mut module = ModuleType::new();
    module.export(MEMORY, imported_memory(anatomy));
    for (name, global) in all_globals(anatomy) {
        module.export(&name, type_of(global).into());
    }
    let (mut types, mut imports) = (CoreTypeSection::new(), ComponentImportSection::new());
    let mut instances = InstanceSection::new();
    types.ty().module(&module);
    imports.import(IMPORT, ComponentTypeRef::Module(0));
    instances.instantiate::<_, &str>(0, []);
    component.section(&types).section(&imports);
    component.section(&instances);
}

/// The module, importing what it defined. Last among the imports, each item keeps its index.
fn without_state(anatomy: &Anatomy, index: usize) -> Result<Vec<u8>, Error> {
    let original = &anatomy.modules[index];
    if !original.has_state() {
        return Ok(original.bytes.into());
    }
    let mut imports = ImportSection::new();
    if let Some(own) = original.imports.clone() {
        Shift.parse_import_section(&mut imports, own)?;
    }
    let mut replaced = vec![SectionId::Import as u8];
    if original.has_memory {
        imports.import(IMPORT, MEMORY, imported_memory(anatomy));
        // Code that names a segment is now invalid, and so its guest is compiled whole.
        replaced.extend([SectionId::Memory, SectionId::DataCount, SectionId::Data].map(u8::from));
    }
    for (name, global) in globals(index, original) {
        imports.import(IMPORT, &name, type_of(global));
    }
    replaced.extend((!original.globals.is_empty()).then_some(SectionId::Global as u8));

    let (mut module, mut imports) = (Module::new(), Some(imports));
    for section in &original.sections {
        if let Some(imports) = imports.take_if(|_| section.id > SectionId::Type as u8) {
            module.section(&imports);
        }
        if !replaced.contains(&section.id) {
            module.section(section);
        }
    }
    Ok(module.finish())
}

/// Passes the snapshot's instance to each module that now imports from it.
fn with_snapshot(
    anatomy: &Anatomy,
    instances: InstanceSectionReader,
) -> Result<InstanceSection, Error> {
    let mut section = InstanceSection::new();
    for instance in instances {
        match instance? {
            Instance::Instantiate { module_index, args }
                if anatomy.modules[module_index as usize].has_state() =>
            {
                let own = args
                    .iter()
                    .map(|it| (it.name, ModuleArg::Instance(Shift.instance_index(it.index))));
                let args: Vec<_> = own.chain([(IMPORT, ModuleArg::Instance(0))]).collect();
                section.instantiate(Shift.module_index(module_index), args);
            }
            other => Shift.parse_instance(&mut section, other)?,
        }
    }
    Ok(section)
}

/// The real size follows the program, so the code asks for no more than its modules do.
fn imported_memory(anatomy: &Anatomy) -> EntityType {
    EntityType::Memory(MemoryType {
        minimum: anatomy.pages_asked_for,
        ..anatomy.memory
    })
}

fn all_globals<'a>(anatomy: &'a Anatomy) -> impl Iterator<Item = (String, Global)> + 'a {
    let modules = anatomy.modules.iter().enumerate();
    modules.flat_map(|(index, module)| globals(index, module))
}

fn globals<'a>(
    index: usize,
    module: &'a CoreModule,
) -> impl Iterator<Item = (String, Global)> + 'a {
    let globals = module.globals.iter().enumerate();
    globals.map(move |(number, global)| (format!("global {index} {number}"), *global))
}

fn type_of(global: Global) -> GlobalType {
    GlobalType {
        val_type: ValType::I32,
        mutable: global.is_mutable,
        shared: false,
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    /// The split runs on bytes that nothing has validated yet.
    #[test]
    fn damage_never_panics_and_a_valid_guest_has_a_valid_snapshot() {
        let (code, data) = ("nop ".repeat(1 << 20), "x".repeat(1 << 20));
        let intact = wat::parse_str(format!(
            r#"(component
              (core module (memory (export "m") 20) (func {code}) (data (i32.const 8) "{data}"))
              (core module (import "a" "m" (memory 1)) (global (mut i32) (i32.const 3)))
              (core instance (instantiate 0))
              (alias core export 0 "m" (core memory))
              (core instance (export "m" (memory 0)))
              (core instance (instantiate 1 (with "a" (instance 1)))))"#
        ))
        .unwrap();
        assert!(wasmparser::validate(&parts(&intact).unwrap()[0]).is_ok());
        let is_padding = |at: usize| intact[at - 4..at] == [intact[at]; 4];
        let places: Vec<usize> = (8..intact.len()).filter(|&at| !is_padding(at)).collect();
        let (mut rng, mut compared) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
        for _ in 0..1_000 {
            let mut damaged = intact.clone();
            damaged[places[rng.random_range(0..places.len())]] ^= 1 << rng.random_range(0..8);
            let snapshot = parts(&damaged).map(|[_, snapshot]| snapshot);
            if let Some(snapshot) = snapshot.filter(|_| wasmparser::validate(&damaged).is_ok()) {
                assert!(wasmparser::validate(&snapshot).is_ok());
                compared += 1;
            }
        }
        assert!(compared > 10, "{compared}");
    }
}
