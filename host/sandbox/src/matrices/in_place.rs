//! A `list<u8>` that is read where it lies.
//!
//! Wasmtime's own `WasmList` counts against the limit on what one call may copy, which a large model's weights pass.

use wasmtime::{
    Result, ValRaw, bail,
    component::{
        __internal::{CanonicalAbiInfo, InstanceType, InterfaceType, LiftContext},
        ComponentType, Lift,
    },
    error::Context,
};

/// Lies inside the guest's memory.
pub struct InPlace {
    address: usize,
    length: usize,
}

impl InPlace {
    /// # Safety
    /// The guest must not run between the start of the host call that took this, and the last use of the bytes.
    pub unsafe fn bytes(&self) -> &[u8] {
        let start = std::ptr::with_exposed_provenance(self.address);
        // SAFETY: these are the parts of a slice of the memory, which is not shared, and so only the guest can change or move.
        unsafe { std::slice::from_raw_parts(start, self.length) }
    }
}

// SAFETY: this is how the canonical ABI passes a `list<u8>`, and no other type is accepted.
unsafe impl ComponentType for InPlace {
    type Lower = [ValRaw; 2];

    const ABI: CanonicalAbiInfo = CanonicalAbiInfo::POINTER_PAIR;

    fn typecheck(ty: &InterfaceType, types: &InstanceType<'_>) -> Result<()> {
        <[u8]>::typecheck(ty, types)
    }
}

// SAFETY: the pointer and the length are checked against the memory.
unsafe impl Lift for InPlace {
    fn linear_lift_from_flat(
        context: &mut LiftContext<'_>,
        _: InterfaceType,
        pair: &Self::Lower,
    ) -> Result<Self> {
        let [start, length] = pair.map(|it| it.get_u32() as usize);
        let bytes = (context.memory().get(start..)).and_then(|rest| rest.get(..length));
        let bytes = bytes.context("a matrix is out of bounds of memory")?;
        Ok(Self {
            address: bytes.as_ptr().expose_provenance(),
            length,
        })
    }

    fn linear_lift_from_memory(
        _: &mut LiftContext<'_>,
        _: InterfaceType,
        _: &[u8],
    ) -> Result<Self> {
        bail!("only a function with over 16 parameters takes them from memory")
    }
}
