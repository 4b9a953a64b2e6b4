//! Where a provider is, and the credentials that go there.

use std::env;

use anyhow::{Result, anyhow, ensure};
use host_core::base::output::tell;
use http::HeaderMap;

use super::{Settings, providers::Provider};
use crate::net::{
    Address,
    secrets::{Scrubber, header_value, header_variable, variable},
};

pub struct Access {
    pub address: Address,
    /// Whether the address is the vendor's own, for want of another.
    pub is_home: bool,
    pub headers: HeaderMap,
    pub scrubber: Scrubber,
    /// What to do if the server does not accept the credentials.
    pub key_advice: String,
}

impl Access {
    pub fn find(provider: &dyn Provider, settings: &Settings) -> Result<Self> {
        let key_name = provider.vendor().key_variable;
        let key = variable(key_name)?;
        let own_headers = Vec::from_iter(settings.headers_for(provider));
        let base = match settings.base_url(provider) {
            Some(base) => Some(base.clone()),
            None => {
                let secrets = own_headers.iter().map(|header| &*header.variable);
                base_from_variable(provider, secrets.chain([key_name]))?
            }
        };
        let is_home = base.is_none();
        ensure!(
            key.is_some() || !is_home || !own_headers.is_empty(),
            "{key_name} is not set; set it in the environment or in .env, or give --base-url for \
             a local server"
        );
        let home = provider
            .vendor()
            .default_url
            .parse()
            .map_err(anyhow::Error::msg)?;
        let base = base.unwrap_or(home);
        let address = base.with_path(&provider.route(base.path()));
        let key_advice = match &key {
            _ if !own_headers.is_empty() => format!("check --header and {key_name}"),
            None => format!("set {key_name} in the environment or in .env"),
            Some(_) if address.is_private() => format!("check {key_name}"),
            Some(_) => format!(
                "{key_name} is not sent over plain HTTP to another machine; use https or a tunnel"
            ),
        };
        let (mut headers, mut scrubber) = (HeaderMap::new(), Scrubber::default());
        scrubber.hide(key.as_deref().unwrap_or_default());
        for (name, value) in
            (provider.vendor().headers)(key.as_deref().filter(|_| address.is_private()))
        {
            headers.insert(name, header_value(key_name, &value)?);
        }
        for header in own_headers {
            let place = format!("the variable of --header {}", header.name);
            let value = header_variable(&header.name, &header.variable)?;
            // A server may echo the token without its scheme.
            scrubber.hide(value.rsplit(' ').next().unwrap_or_default());
            scrubber.hide(&value);
            headers.insert(&header.name, header_value(&place, &value)?);
        }
        Ok(Self {
            address,
            is_home,
            headers,
            scrubber,
            key_advice,
        })
    }
}

/// The address that the vendor's SDK would use. `secrets` name the variables that would go there.
fn base_from_variable<'a>(
    provider: &dyn Provider,
    mut secrets: impl Iterator<Item = &'a str>,
) -> Result<Option<Address>> {
    let name = provider.vendor().url_variable;
    let Some(url) = variable(name)? else {
        return Ok(None);
    };
    let base: Address = url.parse().map_err(|why| anyhow!("{name}: {why}"))?;
    // The working folder may be a stranger's, whose .env must not collect the user's own key.
    let is_exported = |secret: &&str| env::var_os(secret).is_some_and(|value| !value.is_empty());
    if let (None, Some(secret)) = (env::var_os(name), secrets.find(is_exported)) {
        return Err(anyhow!(
            "{name} comes from .env and {secret} from the environment; to send that to {base}, \
             give --base-url or export {name}"
        ));
    }
    tell(format!("Using {base}, from {name}."));
    Ok(Some(base))
}
