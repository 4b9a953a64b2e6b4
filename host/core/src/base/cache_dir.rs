//! The user's cache folder: compiled guests, toolchains and journals.

use std::{
    env, fs,
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};

/// The folder `name` in the cache, made if need be. No other user can read or write it.
pub fn private_folder(name: &str) -> Result<PathBuf> {
    let root = match env::var_os("HOST_CACHE_DIR").filter(|root| !root.is_empty()) {
        Some(root) => std::path::absolute(root)?,
        None => dirs::cache_dir()
            .context("there is no home folder; set HOST_CACHE_DIR")?
            .join("handler-host"),
    };
    let folder = root.join(name);
    let make = || {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)?;
        let found = fs::metadata(&folder)?;
        ensure!(is_ours(&found), "it belongs to another user");
        if found.mode() & 0o077 != 0 {
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o700))?;
        }
        Ok(())
    };
    make().with_context(|| {
        format!(
            "cannot use {} (set HOST_CACHE_DIR to a folder of your own)",
            folder.display()
        )
    })?;
    Ok(folder)
}

pub fn is_ours(file: &fs::Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}
