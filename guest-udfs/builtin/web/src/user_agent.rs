//! Browsers, systems and devices, by the rules in the user's copy of uap-core's regexes.yaml.

use std::borrow::Cow;

use anyhow::{Context, Result};
use sparkwasm::{Record, Setup, init, udf};
use ua_parser::{Extractor, Regexes};

struct Rules(Extractor<'static>);

#[init]
fn load_rules(setup: &Setup) -> Result<Rules> {
    let regexes: Regexes = serde_norway::from_slice(&setup.file("user_agents")?)
        .context("the file `user_agents` is not a uap-core regexes.yaml")?;
    Ok(Rules(regexes.try_into().context("the file `user_agents` has an invalid rule")?))
}

#[derive(Debug, Default, PartialEq, Record)]
struct UserAgent<'a> {
    browser: Option<Cow<'a, str>>,
    browser_version: Option<String>,
    os: Option<Cow<'a, str>>,
    os_version: Option<String>,
    device: Option<Cow<'a, str>>,
    device_brand: Option<Cow<'a, str>>,
    device_model: Option<Cow<'a, str>>,
}

/// The browser, operating system and device in a User-Agent header. A part that no rule recognises is
/// NULL. The rules come from `user_agents` in the module's files: uap-core's regexes.yaml.
#[udf]
fn user_agent<'a>(#[state] rules: &'a Rules, text: &'a str) -> UserAgent<'a> {
    let (browser, os, device) = rules.0.extract(text);
    let mut agent = UserAgent::default();
    if let Some(browser) = browser {
        agent.browser_version = join_version([browser.major, browser.minor, browser.patch]);
        agent.browser = Some(browser.family);
    }
    if let Some(os) = os {
        agent.os_version = join_version([os.major.as_deref(), os.minor.as_deref(), os.patch.as_deref()]);
        agent.os = Some(os.os);
    }
    if let Some(device) = device {
        (agent.device, agent.device_brand, agent.device_model) = (Some(device.device), device.brand, device.model);
    }
    agent
}

fn join_version(parts: [Option<&str>; 3]) -> Option<String> {
    let present: Vec<_> = parts.into_iter().map_while(|part| part).collect();
    (!present.is_empty()).then(|| present.join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: &str = r"
user_agent_parsers:
  - regex: '(Kite)/(\d+)\.(\d+)'
os_parsers:
  - regex: '(Pebble) (\d+)'
    os_replacement: 'PebbleOS'
device_parsers:
  - regex: '; slate (\w+)'
    regex_flag: 'i'
    device_replacement: 'Slate $1'
    brand_replacement: 'Acme'
";

    #[test]
    fn applies_the_rules_file() {
        let rules = load_rules(&Setup::new().with_file("user_agents", RULES)).unwrap();
        let expected = UserAgent {
            browser: Some("Kite".into()),
            browser_version: Some("3.14".into()),
            os: Some("PebbleOS".into()),
            os_version: Some("7".into()),
            device: Some("Slate X2".into()),
            device_brand: Some("Acme".into()),
            device_model: Some("X2".into()),
        };
        assert_eq!(user_agent(&rules, "Kite/3.14 (Pebble 7; SLATE X2)"), expected);
        assert_eq!(user_agent(&rules, "什么"), UserAgent::default());
    }

    #[test]
    fn error_names_the_invalid_file() {
        for file in ["just text".into(), RULES.replace("(Kite)", "(Kite")] {
            let setup = Setup::new().with_file("user_agents", file);
            assert!(load_rules(&setup).is_err_and(|error| error.to_string().contains("`user_agents`")));
        }
    }
}
