//! Finds an interpreter's state in a component, and whether it can be moved.
//!
//! Only the plain shape that stock toolchains emit qualifies: one memory, filled at fixed places,
//! and modules that are defined at the top and used nowhere but in instantiations there.

use wasm_encoder::{MemoryType, RawSection};
use wasmparser::{
    ComponentAlias, ComponentExternalKind, ComponentInstance, ComponentOuterAliasKind, ConstExpr,
    DataKind, DataSectionReader, GlobalSectionReader, ImportSectionReader, Instance,
    InstanceSectionReader, Operator, Parser, Payload, SectionLimited, TypeRef, ValType,
};

use crate::engine::MAX_INSTANCES;

/// With less code than this a guest compiles in a moment, and with less data it is no snapshot.
const LARGE_BYTES: usize = if cfg!(fuzzing) { 16 } else { 1 << 20 };
/// A few globals are a module's state. Hundreds are a linker's table, which no edit changes.
const MAX_GLOBALS: u32 = 16;
/// Bounds the outline of a hostile file. A Python guest has some 2,000.
const MAX_SECTIONS: usize = 50_000;

pub struct Anatomy<'a> {
    pub parts: Vec<Part<'a>>,
    pub modules: Vec<CoreModule<'a>>,
    pub memory: MemoryType,
    /// The most that any module's import of the memory asks for.
    pub pages_asked_for: u64,
    pub data: RawSection<'a>,
    code_bytes: usize,
}

/// A section of the component itself. Custom ones are left out, since they name the program.
pub enum Part<'a> {
    Module(usize),
    Instances(InstanceSectionReader<'a>),
    Aliases(SectionLimited<'a, ComponentAlias<'a>>),
    Other(RawSection<'a>),
}

#[derive(Default)]
pub struct CoreModule<'a> {
    pub bytes: &'a [u8],
    pub sections: Vec<RawSection<'a>>,
    pub imports: Option<ImportSectionReader<'a>>,
    pub has_memory: bool,
    /// All the globals that it defines, or none if they stay.
    pub globals: Vec<Global>,
    instances: usize,
}

impl CoreModule<'_> {
    pub fn has_state(&self) -> bool {
        self.has_memory || !self.globals.is_empty()
    }
}

#[derive(Clone, Copy)]
pub struct Global {
    pub is_mutable: bool,
    pub value: i32,
}

#[derive(Default)]
struct Walk<'a> {
    parts: Vec<Part<'a>>,
    modules: Vec<CoreModule<'a>>,
    memory: Option<MemoryType>,
    pages_asked_for: u64,
    data: Option<RawSection<'a>>,
    code_bytes: usize,
}

impl<'a> Anatomy<'a> {
    /// `None` also where moving the state would save no time.
    pub fn of_interpreter(component: &'a [u8]) -> Option<Self> {
        require(component.len() >= 2 * LARGE_BYTES)?;
        let found = Self::of(component)?;
        require(found.code_bytes >= LARGE_BYTES && found.data.data.len() >= LARGE_BYTES)?;
        require(found.pages_asked_for <= found.memory.minimum)?;
        Some(found)
    }

    pub fn of(component: &'a [u8]) -> Option<Self> {
        let (mut walk, mut depth, mut sections) = (Walk::default(), 0, 0);
        for payload in Parser::new(0).parse_all(component) {
            let payload = payload.ok()?;
            match payload {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                _ => {}
            }
            let Some((id, range)) = payload.as_section() else {
                continue;
            };
            let data = component.get(range)?;
            let section = RawSection { id, data };
            sections += 1;
            require(sections <= MAX_SECTIONS)?;
            check_uses_of_modules(&payload)?;
            match (depth, walk.parts.last()) {
                (1, _) => walk.component_section(payload, section)?,
                (_, Some(Part::Module(_))) => walk.module_section(payload, section)?,
                _ => require(!matches!(payload, Payload::ModuleSection { .. }))?,
            }
        }
        walk.finish()
    }
}

impl<'a> Walk<'a> {
    fn component_section(&mut self, payload: Payload<'a>, section: RawSection<'a>) -> Option<()> {
        let part = match payload {
            Payload::CustomSection(_) => return Some(()),
            Payload::ModuleSection { .. } => {
                require(self.modules.len() < MAX_INSTANCES)?;
                self.modules.push(CoreModule {
                    bytes: section.data,
                    ..CoreModule::default()
                });
                Part::Module(self.modules.len() - 1)
            }
            Payload::InstanceSection(instances) => {
                for instance in instances.clone() {
                    if let Instance::Instantiate { module_index, .. } = instance.ok()? {
                        self.modules.get_mut(module_index as usize)?.instances += 1;
                    }
                }
                Part::Instances(instances)
            }
            Payload::ComponentAliasSection(aliases) => Part::Aliases(aliases),
            _ => Part::Other(section),
        };
        self.parts.push(part);
        Some(())
    }

    fn module_section(&mut self, payload: Payload<'a>, section: RawSection<'a>) -> Option<()> {
        let module = self.modules.last_mut()?;
        module.sections.push(section);
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.clone().into_imports() {
                    if let TypeRef::Memory(memory) = import.ok()?.ty {
                        self.pages_asked_for = self.pages_asked_for.max(memory.initial);
                    }
                }
                require(module.imports.replace(imports).is_none())?;
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    require(self.memory.replace(memory.ok()?.into()).is_none())?;
                    module.has_memory = true;
                }
            }
            Payload::GlobalSection(globals) => module.globals = state(globals).unwrap_or_default(),
            Payload::CodeSectionStart { range, .. } => {
                self.code_bytes += range.len();
                // An imported global costs a load, and an interpreter's is its stack pointer.
                if range.len() >= LARGE_BYTES {
                    module.globals.clear();
                }
            }
            Payload::DataSection(segments) if module.has_memory => {
                check_fixed(segments)?;
                require(self.data.replace(section).is_none())?;
            }
            _ => {}
        }
        Some(())
    }

    fn finish(self) -> Option<Anatomy<'a>> {
        let (memory, data) = (self.memory?, self.data?);
        let instances: usize = self.modules.iter().map(|module| module.instances).sum();
        let mut moved = self.modules.iter().filter(|module| module.has_state());
        // Two instances of a module would come to share what each had for itself.
        require(moved.all(|module| module.instances == 1))?;
        require(instances < MAX_INSTANCES)?;
        Some(Anatomy {
            parts: self.parts,
            modules: self.modules,
            memory,
            pages_asked_for: self.pages_asked_for,
            data,
            code_bytes: self.code_bytes,
        })
    }
}

/// Refuses a module that is imported, exported, aliased or passed on, whose instances cannot be counted.
fn check_uses_of_modules(payload: &Payload) -> Option<()> {
    let is_module = |kind| kind == ComponentExternalKind::Module;
    match payload {
        // Importing one takes a core type.
        Payload::CoreTypeSection(_) => None,
        Payload::ComponentExportSection(exports) => {
            forbid(exports, |export| is_module(export.kind))
        }
        Payload::ComponentInstanceSection(instances) => forbid(instances, |it| match it {
            ComponentInstance::Instantiate { args, .. } => args.iter().any(|it| is_module(it.kind)),
            ComponentInstance::FromExports(items) => items.iter().any(|it| is_module(it.kind)),
        }),
        Payload::ComponentAliasSection(aliases) => forbid(aliases, |alias| match alias {
            ComponentAlias::InstanceExport { kind, .. } => is_module(kind),
            ComponentAlias::CoreInstanceExport { .. } => false,
            ComponentAlias::Outer { kind, .. } => matches!(
                kind,
                ComponentOuterAliasKind::CoreModule | ComponentOuterAliasKind::CoreType
            ),
        }),
        _ => Some(()),
    }
}

fn check_fixed(segments: DataSectionReader) -> Option<()> {
    forbid(&segments, |segment| match segment.kind {
        DataKind::Active {
            memory_index: 0,
            offset_expr,
        } => constant(&offset_expr).is_none(),
        // What a start-up snapshot leaves of a segment.
        DataKind::Passive => !segment.data.is_empty(),
        _ => true,
    })
}

/// The globals, if they are few and plain, and running the program can have changed one.
fn state(globals: GlobalSectionReader) -> Option<Vec<Global>> {
    require(globals.count() <= MAX_GLOBALS)?;
    let plain = |global: wasmparser::Result<wasmparser::Global>| {
        let wasmparser::Global { ty, init_expr } = global.ok()?;
        require(ty.content_type == ValType::I32 && !ty.shared)?;
        Some(Global {
            is_mutable: ty.mutable,
            value: constant(&init_expr)?,
        })
    };
    let globals: Option<Vec<Global>> = globals.into_iter().map(plain).collect();
    globals.filter(|globals| globals.iter().any(|global| global.is_mutable))
}

fn constant(expression: &ConstExpr) -> Option<i32> {
    let mut operators = expression.get_operators_reader();
    match (operators.read().ok()?, operators.read().ok()?) {
        (Operator::I32Const { value }, Operator::End) => Some(value),
        _ => None,
    }
}

fn forbid<'a, T: wasmparser::FromReader<'a>>(
    items: &SectionLimited<'a, T>,
    is_forbidden: impl Fn(T) -> bool,
) -> Option<()> {
    let mut items = items.clone().into_iter();
    require(items.all(|item| item.is_ok_and(|item| !is_forbidden(item))))
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
