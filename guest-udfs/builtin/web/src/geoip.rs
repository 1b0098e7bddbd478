//! IP geolocation and autonomous systems, from the user's MaxMind DB file.

use std::net::IpAddr;

use anyhow::{Context, Result};
use maxminddb::Reader;
use maxminddb::geoip2::{Asn, City};
use sparkwasm::{Record, Setup, init, udf};

struct Database(Reader<Vec<u8>>);

#[init]
fn load_database(setup: &Setup) -> Result<Database> {
    Ok(Database(Reader::from_source(setup.file("geoip")?).context("the file `geoip` is not an .mmdb database")?))
}

#[derive(Debug, Default, PartialEq, Record)]
struct GeoIpRecord<'a> {
    country_code: Option<&'a str>,
    country: Option<&'a str>,
    region: Option<&'a str>,
    city: Option<&'a str>,
    postal_code: Option<&'a str>,
    latitude: Option<f64>,
    longitude: Option<f64>,
    time_zone: Option<&'a str>,
    asn: Option<i64>,
    organization: Option<&'a str>,
}

/// Where an IPv4 or IPv6 address is, with names in English, or NULL if the database does not have it.
/// The database is `geoip` in the module's files: an .mmdb in MaxMind's City, Country or ASN layout.
/// Fields that it lacks are NULL. Text that is not an address is an error.
#[udf]
fn geoip<'a>(#[state] database: &'a Database, ip: &str) -> Result<Option<GeoIpRecord<'a>>> {
    let address = ip.trim().parse::<IpAddr>()?.to_canonical();
    if address.is_ipv6() && database.0.metadata().ip_version == 4 {
        return Ok(None);
    }
    let lookup = database.0.lookup(address)?;
    let (Some(city), Some(network)) = (lookup.decode::<City>()?, lookup.decode::<Asn>()?) else { return Ok(None) };
    Ok(Some(GeoIpRecord {
        country_code: city.country.iso_code,
        country: city.country.names.english,
        region: city.subdivisions.first().and_then(|region| region.names.english),
        city: city.city.names.english,
        postal_code: city.postal.code,
        latitude: city.location.latitude,
        longitude: city.location.longitude,
        time_zone: city.location.time_zone,
        asn: network.autonomous_system_number.map(i64::from),
        organization: network.autonomous_system_organization,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode_string(text: &str) -> Vec<u8> {
        [&[0x40 | text.len() as u8], text.as_bytes()].concat()
    }

    fn encode_map(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
        let contents = entries.iter().flat_map(|(key, value)| [encode_string(key), value.clone()].concat());
        [0xe0 | entries.len() as u8].into_iter().chain(contents).collect()
    }

    /// An IPv4 database whose only node has a record for 128.0.0.0/1, and none for the other half.
    fn build_test_database() -> Vec<u8> {
        let (uint16, uint32) = (|number| vec![0xa1, number], |number| vec![0xc1, number]);
        let record = encode_map(&[
            ("country", encode_map(&[("iso_code", encode_string("SE"))])),
            ("city", encode_map(&[("names", encode_map(&[("en", encode_string("Malmö"))]))])),
            ("autonomous_system_number", uint32(42)),
        ]);
        let metadata = encode_map(&[
            ("binary_format_major_version", uint16(2)),
            ("binary_format_minor_version", uint16(0)),
            ("build_epoch", vec![1, 2, 1]),
            ("database_type", encode_string("Test")),
            ("description", encode_map(&[])),
            ("ip_version", uint16(4)),
            ("languages", vec![0, 4]),
            ("node_count", uint32(1)),
            ("record_size", uint16(24)),
        ]);
        [&[0, 0, 1, 0, 0, 17][..], &[0; 16], &record, b"\xab\xcd\xefMaxMind.com", &metadata].concat()
    }

    #[test]
    fn looks_up_addresses() {
        let database = load_database(&Setup::new().with_file("geoip", build_test_database())).unwrap();
        let expected = Some(GeoIpRecord {
            country_code: Some("SE"),
            city: Some("Malmö"),
            asn: Some(42),
            ..GeoIpRecord::default()
        });
        assert_eq!(geoip(&database, "192.0.2.1").unwrap(), expected);
        assert_eq!(geoip(&database, "::ffff:192.0.2.1").unwrap(), expected);
        assert_eq!(geoip(&database, "10.0.0.1").unwrap(), None);
        assert_eq!(geoip(&database, "2001:db8::1").unwrap(), None);
        assert!(geoip(&database, "-").is_err());
    }

    #[test]
    fn error_names_the_invalid_file() {
        let setup = Setup::new().with_file("geoip", "just text");
        assert!(load_database(&setup).is_err_and(|error| error.to_string().contains("`geoip`")));
    }
}
