//! The names and the version of the package in `wit/`.

use semver::Version;

pub const CONTRACT_VERSION: Version = Version::new(1, 1, 0);

// In a module, each is followed by the version that the module was built for.
pub const GUEST_INTERFACE: &str = "sparkwasm:udf/guest@";
pub const HOST_INTERFACE: &str = "sparkwasm:udf/host@";

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_is_that_of_the_wit_package() {
        let declaration = format!("package sparkwasm:udf@{};", super::CONTRACT_VERSION);
        assert!(include_str!("../../../wit/udf.wit").contains(&declaration));
    }
}
