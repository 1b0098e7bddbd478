import itertools
import random

import ada_url
import maxminddb
import pyarrow as pa
import pytest
import ua_parser
from publicsuffixlist import PublicSuffixList

import sparkwasm
from support.texts import generate_texts

URL_COMPONENTS = [
    ["http://", "HTTPS://", "ftp://", "ws:\\\\", "app://", " https:", "", "//"],
    ["", "", "ada@", "é:secret@"],
    ["example.com", "Bücher.Example", "192.0.2.1", "0xC0.0.2.1", "[2001:DB8:0::1]", "例え.jp", "bad host", "a.b."],
    ["", "", ":80", ":443", ":8080", ":99999"],
    ["", "/", "/a/../b c", "/é/%7e/./", "/" + "long/" * 500],
    ["", "?q=a b&é", "?x='1'"],
    ["", "#top", "#é `"],
]

PLATFORMS = [
    "Windows NT 10.0; Win64; x64",
    "X11; Linux x86_64",
    "Macintosh; Intel Mac OS X 10_15_7",
    "iPhone; CPU iPhone OS 17_1_2 like Mac OS X",
    "Linux; Android 14; Pixel 8",
    "Linux; Android 13; SM-S918B Build/TP1A",
    "Linux; Android 9; 小米 Build/é",
]
BROWSERS = [
    "Firefox/128.0",
    "Chrome/126.0.6478.1 Safari/537.36",
    "Version/17.1 Mobile/15E148 Safari/604.1",
    "Edg/125.0",
]


@pytest.fixture(scope="module")
def web(user_agents_file, geoip_file):
    return sparkwasm.load("builtin:web", files={"user_agents": user_agents_file, "geoip": geoip_file})


def test_url_parts_match_ada(web):
    def parse_url(url):
        if not ada_url.check_url(url):
            return None
        parsed = ada_url.URL(url)
        return {
            "scheme": parsed.protocol[:-1],
            "username": parsed.username or None,
            "host": parsed.hostname or None,
            "port": int(parsed.port) if parsed.port else None,
            "path": parsed.pathname,
            "query": parsed.search[1:] or None,
            "fragment": parsed.hash[1:] or None,
        }

    rng = random.Random(1)
    opaque_urls = ["mailto:ada@example.com", "data:a b  ?q", "tel:12 \t#top", "urn:a  "]
    urls = [
        "",
        *opaque_urls,
        "file:///C:/a/../b",
        "file://server/share//a",
        *("".join(map(rng.choice, URL_COMPONENTS)) for _ in range(2000)),
    ]
    assert web.try_url_parts(pa.array(urls)).to_pylist() == list(map(parse_url, urls))


def test_url_parts_has_the_documented_deviations_from_the_standard(web):
    assert ada_url.URL("file:////server/share").pathname == "//server/share"
    assert web.url_parts("file:////server/share")["path"] == "/server/share"
    assert ada_url.URL("file:///d|/data").pathname == "/d:/data"
    assert web.url_parts("file:///d|/data")["path"] == "/d|/data"
    assert ada_url.URL("https://xn--a.example/").hostname == "xn--a.example"
    assert web.try_url_parts("https://xn--a.example/") is None


def test_registered_domains_match_publicsuffixlist(web):
    suffixes = ["com", "co.uk", "github.io", "ck", "www.ck", "x.kawasaki.jp", "city.kawasaki.jp", "公司.cn", "unlisted"]
    hosts = [
        prefix + suffix for prefix in ["", "a.", "WWW.Shop.", "a.b.bücher.", "x" * 63 + "."] for suffix in suffixes
    ]
    oracle = PublicSuffixList()
    expected = [oracle.privatesuffix(host.lower().encode("idna").decode()) for host in hosts]
    for template in ("{}", "https://ada@{}:8080/path?to=other.org"):
        assert web.registered_domain(pa.array(map(template.format, hosts))).to_pylist() == expected
    assert web.registered_domain(pa.array(["", "192.0.2.1", "[2001:db8::1]", "a b.com"])).null_count == 4


@pytest.mark.parametrize("host", [".shop.org", "a..shop.org", "shop..org", "shop.org..", "..a.bbc.co.uk", "."])
def test_a_host_with_an_empty_label_has_no_registered_domain(web, host):
    assert PublicSuffixList().privatesuffix(host) is None
    spellings = [host, f"https://{host}/path", host.replace(".", "。"), host.replace(".", "%2E")]
    assert web.registered_domain(pa.array(spellings)).to_pylist() == [None] * len(spellings)


def test_user_agents_match_ua_parser(web):
    def format_version(part):
        return (part and ".".join(itertools.takewhile(bool, [part.major, part.minor, part.patch]))) or None

    def parse_user_agent(text):
        parsed = ua_parser.parse(text)
        browser, os, device = parsed.user_agent, parsed.os, parsed.device
        return {
            "browser": browser and browser.family,
            "browser_version": format_version(browser),
            "os": os and os.family,
            "os_version": format_version(os),
            "device": device and device.family,
            "device_brand": device and device.brand,
            "device_model": device and device.model,
        }

    agents = [f"Mozilla/5.0 ({platform}) AppleWebKit/537.36 {name}" for platform in PLATFORMS for name in BROWSERS]
    agents += ["curl/8.5.0", "Googlebot/2.1", "python-requests/2.31.0", *generate_texts(30)]
    assert web.user_agent(pa.array(agents)).to_pylist() == list(map(parse_user_agent, agents))


def test_geoip_matches_maxminddb(web, geoip_file):
    def convert_record(record):
        def get_nested(*keys):
            value = record
            for key in keys:
                value = value and (value[key] if isinstance(key, int) else value.get(key))
            return value

        return record and {
            "country_code": get_nested("country", "iso_code"),
            "country": get_nested("country", "names", "en"),
            "region": get_nested("subdivisions", 0, "names", "en"),
            "city": get_nested("city", "names", "en"),
            "postal_code": get_nested("postal", "code"),
            **{name: get_nested("location", name) for name in ("latitude", "longitude", "time_zone")},
            "asn": get_nested("autonomous_system_number"),
            "organization": get_nested("autonomous_system_organization"),
        }

    addresses = [
        template.format(n) for n in range(256) for template in ("192.0.2.{}", "198.51.100.{}", "2001:db8:{:x}00::1")
    ]
    with maxminddb.open_database(geoip_file) as oracle:
        expected = [convert_record(oracle.get(address)) for address in addresses]
    assert sum(map(bool, expected)) == 128 + 64 + 128
    assert web.geoip(pa.array(addresses)).to_pylist() == expected
    assert web.try_geoip(pa.array(["", "é", "1.2.3"])).null_count == 3


def test_a_missing_file_is_named_even_under_try():
    with pytest.raises(sparkwasm.Error, match="geoip"):
        sparkwasm.load("builtin:web").try_geoip("192.0.2.1")
