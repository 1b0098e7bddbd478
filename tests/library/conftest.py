"""The data files that users supply to the built-in modules, generated from Python packages."""

import json
import re

import pytest
from huggingface_hub import hf_hub_download
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from ua_parser import user_agent_parser as regexes

from support import gpt2

#: For each section of regexes.yaml, its rules and the parts that a rule may replace.
RULES = {
    "user_agent_parsers": (regexes.USER_AGENT_PARSERS, ["family", "v1", "v2"]),
    "os_parsers": (regexes.OS_PARSERS, ["os", "os_v1", "os_v2", "os_v3", "os_v4"]),
    "device_parsers": (regexes.DEVICE_PARSERS, ["device", "brand", "model"]),
}

NETWORKS = {
    "192.0.2.0/25": {
        "country": {"iso_code": "CH", "names": {"en": "Switzerland", "de": "Schweiz"}},
        "subdivisions": [{"names": {"en": "Zürich"}}, {"names": {"en": "District 1"}}],
        "city": {"names": {"en": "Zürich"}},
        "postal": {"code": "8001"},
        "location": {"latitude": 47.37, "longitude": 8.54, "time_zone": "Europe/Zurich"},
    },
    "198.51.100.64/26": {"autonomous_system_number": 4_200_000_000, "autonomous_system_organization": "例 Net"},
    "2001:db8::/33": {"country": {"iso_code": "JP", "names": {"en": "Japan"}}},
}


@pytest.fixture(scope="session")
def user_agents_file(tmp_path_factory):
    def create_entry(rule, parts):
        keys = [f"{part}_replacement" for part in parts]
        replacements = {key: getattr(rule, key, None) for key in keys}
        if rule.user_agent_re.flags & re.IGNORECASE:
            replacements["regex_flag"] = "i"
        return {"regex": rule.user_agent_re.pattern, **{key: value for key, value in replacements.items() if value}}

    path = tmp_path_factory.mktemp("web") / "regexes.yaml"
    sections = {section: [create_entry(rule, parts) for rule in rules] for section, (rules, parts) in RULES.items()}
    # JSON is YAML.
    path.write_text(json.dumps(sections))
    return str(path)


@pytest.fixture(scope="session")
def geoip_file(tmp_path_factory):
    writer = MMDBWriter(ip_version=6, ipv4_compatible=True, database_type="City")
    for network, record in NETWORKS.items():
        writer.insert_network(IPSet([network]), record)
    path = str(tmp_path_factory.mktemp("web") / "geoip.mmdb")
    writer.to_db_file(path)
    return path


@pytest.fixture(scope="session")
def tokenizer_file():
    return hf_hub_download("openai-community/gpt2", "tokenizer.json")


@pytest.fixture(scope="session")
def count_gpt2_tokens(tokenizer_file):
    return gpt2.create_token_counter(tokenizer_file)
