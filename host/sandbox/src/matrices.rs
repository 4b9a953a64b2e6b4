//! The `matrices` interface: products by native code, which the guest pays for like its own work.
//!
//! There are no handles. Weights stay in the guest's snapshot, which all jobs share, and are read there.

#[cfg(any(test, fuzzing))]
pub mod checking;
mod in_place;
mod product;

use wasmtime::{Result, StoreContextMut, component::Linker};

use self::{
    in_place::InPlace,
    product::{Layout, Numbers, Product},
};
use super::{State, breach::Breach, state::Holder};

type Factors = (Layout, InPlace, Layout, InPlace);

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    let mut matrices = linker.instance("agent:handler/matrices@0.1.0")?;
    for (name, numbers) in [
        ("multiply", Numbers::Floats),
        ("multiply-integers", Numbers::Integers),
    ] {
        matrices.func_wrap(name, move |store, factors| {
            Ok((multiply(store, numbers, factors)?,))
        })?;
    }
    Ok(())
}

fn multiply(
    mut store: StoreContextMut<State>,
    numbers: Numbers,
    (left, lefts, right, rights): Factors,
) -> Result<Result<Vec<u8>, String>> {
    let mut fuel = store.get_fuel()?;
    let state = store.data_mut().enter();
    // SAFETY: nothing here calls the guest, and the result borrows neither.
    let (lefts, rights) = unsafe { (lefts.bytes(), rights.bytes()) };
    let product = match Product::of(numbers, (left, lefts), (right, rights)) {
        Ok(product) => product,
        Err(why) => return Ok(Err(why)),
    };
    state.memory.hold(Holder::MatrixProduct, product.bytes())?;
    let result = product.compute(|price| {
        let rest = fuel.checked_sub(price);
        fuel = rest.unwrap_or(0);
        rest.ok_or(Breach::Fuel)?;
        state.watch.glance()
    });
    store.set_fuel(fuel)?;
    result.map(Ok)
}
