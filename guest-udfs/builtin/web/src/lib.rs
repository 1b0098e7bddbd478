//! URLs, user agents and IP addresses, for enriching web logs.

mod geoip;
mod urls;
mod user_agent;
