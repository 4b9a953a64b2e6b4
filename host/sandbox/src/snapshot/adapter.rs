//! The adapter through which a module for WASI preview 1 calls the host.
//!
//! Its state holds handles, which end with the instance that was started up. An adapter that finds
//! no state makes a new one, and fetches its handles again.

use wasmparser::{BinaryReader, CustomSectionReader, KnownCustom, Name, TypeRef};

use super::anatomy::CoreModule;

const STATE_POINTER: &str = "internal_state_ptr";
const ALLOCATION_STATE: &str = "allocation_state";
/// The adapter's `AllocationState::StackAllocated`, in which it expects to make its state.
const STACK_ALLOCATED: i32 = 2;

/// Leaves any other module as it is.
pub fn forget_state(module: &mut CoreModule) {
    let globals = (
        global(module, STATE_POINTER),
        global(module, ALLOCATION_STATE),
    );
    if let (Some(pointer), Some(allocation)) = globals
        && module.globals[pointer].value != 0
    {
        module.globals[pointer].value = 0;
        module.globals[allocation].value = STACK_ALLOCATED;
    }
}

/// Its place in `module.globals`.
fn global(module: &CoreModule, wanted: &str) -> Option<usize> {
    let custom = module.sections.iter().filter(|section| section.id == 0);
    let names = custom.filter_map(|section| {
        let section = CustomSectionReader::new(BinaryReader::new(section.data, 0)).ok()?;
        match section.as_known() {
            KnownCustom::Name(names) => Some(names),
            _ => None,
        }
    });
    let mut names = names.flat_map(|names| names.map_while(Result::ok));
    let named = names.find_map(|names| match names {
        Name::Global(map) => (map.into_iter().map_while(Result::ok)).find(|it| it.name == wanted),
        _ => None,
    })?;
    let imports = module.imports.clone().into_iter();
    let imports = imports.flat_map(|imports| imports.into_imports().map_while(Result::ok));
    let imported = imports.filter(|it| matches!(it.ty, TypeRef::Global(_)));
    let place = (named.index as usize).checked_sub(imported.count());
    place.filter(|place| *place < module.globals.len())
}
