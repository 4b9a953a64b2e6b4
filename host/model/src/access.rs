//! Where a provider is, and the credentials that go there.

use std::env;

use anyhow::{Result, anyhow, ensure};
use host_core::base::output::tell;
use http::HeaderMap;

use super::{
    Settings,
    providers::{Provider, Vendor},
};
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
        let home: Address = (provider.vendor().default_url.parse()).map_err(anyhow::Error::msg)?;
        let base = base.unwrap_or(home);
        let address = base.with_path(&provider.route(base.path()));
        let is_by_flag = settings.base_url(provider).is_some();
        let withheld = (key.as_deref())
            .and_then(|key| why_withheld(key, provider.vendor(), &address, is_by_flag));
        let key_advice = match (&key, &withheld) {
            _ if !own_headers.is_empty() => format!("check --header and {key_name}"),
            (None, _) => format!("set {key_name} in the environment or in .env"),
            (_, None) => format!("check {key_name}"),
            (_, Some(why)) => why.clone(),
        };
        let sent = key.as_deref().filter(|_| withheld.is_none());
        if sent.is_some() && !is_vendors(&address, provider.vendor()) {
            tell(format!(
                "Sending {key_name} to {}. Set it to nothing to keep it back.",
                address.host()
            ));
        }
        let (mut headers, mut scrubber) = (HeaderMap::new(), Scrubber::default());
        scrubber.hide(key.as_deref().unwrap_or_default());
        for (name, value) in (provider.vendor().headers)(sent) {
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

/// The vendor's own host, or a regional one below it.
fn is_vendors(address: &Address, vendor: &Vendor) -> bool {
    let home = vendor.default_url.parse::<Address>();
    home.is_ok_and(|home| format!(".{}", address.host()).ends_with(&format!(".{}", home.host())))
}

/// Other vendors' keys are often kept in the same variable, and so is one that a proxy passes on.
/// The vendor's own variable for the address shows that the two belong together.
fn why_withheld(key: &str, vendor: &Vendor, to: &Address, is_by_flag: bool) -> Option<String> {
    let name = vendor.key_variable;
    if !to.is_private() {
        return Some(format!(
            "{name} is not sent over plain HTTP to another machine; use https or a tunnel"
        ));
    }
    let is_issued = vendor.key_prefixes.iter().any(|it| key.starts_with(it));
    (is_issued && is_by_flag && !to.is_loopback() && !is_vendors(to, vendor)).then(|| {
        format!(
            "{name} holds its own vendor's key, which is not sent to another's --base-url; put this \
             server's key in it, or for a proxy of yours set {} in place of the flag",
            vendor.url_variable
        )
    })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::openai::OPENAI;

    #[test]
    fn a_vendors_own_key_is_kept_from_other_vendors() {
        for (key, url, is_by_flag, is_sent) in [
            ("sk-proj-1", "https://llm.example/v1", true, false),
            ("sk-proj-1", "https://notapi.openai.com/v1", true, false),
            ("sk-proj-1", "https://eu.api.openai.com/v1", true, true),
            ("sk-proj-1", "https://llm.example/v1", false, true),
            ("sk-proj-1", "http://localhost:1/v1", true, true),
            ("sk-or-1", "https://llm.example/v1", true, true),
            ("sk-or-1", "http://llm.example/v1", true, false),
        ] {
            let why = why_withheld(key, &OPENAI, &url.parse().unwrap(), is_by_flag);
            assert_eq!(why.is_none(), is_sent, "{key} to {url}");
        }
    }
}
