//! Where a listener is, and the names by which it may be reached.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use tokio::net::TcpListener;
use url::{Host, Url};
use workspace_core::{Code, Error, Result};

use super::pairing::Pairing;
use super::tls::Identity;
use crate::app::App;
use crate::dto::WebOptions;

/// Options that have been checked, with their certificate loaded.
pub(super) struct Plan {
    pub options: WebOptions,
    site: Site,
}

pub(crate) struct Site {
    pub address: SocketAddr,
    /// The name that `--host` gave, if it was not an address.
    name: Option<String>,
    public: Option<Url>,
    pub tls: Option<Identity>,
    /// Some of its traffic crosses a network unencrypted.
    pub insecure: bool,
    pub pairing: Pairing,
}

impl Plan {
    pub async fn new(app: &App, options: WebOptions) -> Result<Self> {
        let host = options.host.trim_matches(['[', ']']).to_ascii_lowercase();
        let address = resolve(&host, options.port).await?;
        let public = options.public_url.as_deref().map(server_url).transpose()?;
        let exposed = !address.ip().to_canonical().is_loopback() && options.tls.is_none();
        let insecure = exposed || public.as_ref().is_some_and(is_exposed);
        if insecure && !options.allow_insecure_http {
            let (place, remedy) = match &public {
                Some(url) if !exposed => (origin(url), "Give an https:// URL"),
                _ => (host, "Add --tls-self-signed, or --tls-cert and --tls-key"),
            };
            let message = format!("Other machines can reach {place}, so it needs TLS.");
            let next = format!("{remedy}. --allow-insecure-http takes the risk.");
            return Err(Error::invalid(message).next(next));
        }
        let name = host.parse::<IpAddr>().is_err().then_some(host);
        let mut site = Site { address, name, public, tls: None, insecure, pairing: <_>::default() };
        if let Some(tls) = options.tls.clone() {
            let (home, names) = (app.engine.machine().home.clone(), site.hosts());
            let load = move || Identity::load(&tls, &home, names);
            site.tls = Some(tokio::task::spawn_blocking(load).await??);
        }
        Ok(Self { options, site })
    }

    pub async fn bind(self) -> Result<(TcpListener, Site)> {
        let address = self.site.address;
        let failed = |cause: std::io::Error| match cause.kind() {
            ErrorKind::AddrInUse => {
                Error::new(Code::InUse, format!("Another program already listens on {address}."))
                    .next("Choose another port with --port N, or take a free one with --port 0.")
            }
            _ => Error::invalid(format!("Could not listen on {address}: {cause}"))
                .next("Give an address of this machine with --host, and a --port above 1023."),
        };
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        let address = socket.local_addr().map_err(failed)?;
        Ok((socket, Site { address, ..self.site }))
    }
}

/// Of a name with both kinds of address, the IPv4 one.
async fn resolve(host: &str, port: u16) -> Result<SocketAddr> {
    let found = tokio::net::lookup_host((host, port)).await.ok();
    found.and_then(|all| all.min_by_key(SocketAddr::is_ipv6)).ok_or_else(|| {
        Error::invalid(format!("{host:?} is neither an address nor a known host name."))
            .next("Give --host 127.0.0.1 for this machine alone, or 0.0.0.0 for its networks.")
    })
}

/// Reads the URL of a server: a scheme, a host, perhaps a port, and nothing else.
pub fn server_url(text: &str) -> Result<Url> {
    let bare = |url: &Url| {
        ["http", "https"].contains(&url.scheme()) && url.as_str() == format!("{}/", origin(url))
    };
    Url::parse(text).ok().filter(bare).ok_or_else(|| {
        let shown = workspace_core::secret::redact_url(text);
        Error::invalid(format!("{shown:?} is not the URL of a server."))
            .next("Give one with no path, such as https://workspace.example.com:8443.")
    })
}

/// Whether what is sent there crosses a network unencrypted.
pub fn is_exposed(url: &Url) -> bool {
    let loopback = url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.is_loopback(),
    });
    url.scheme() == "http" && !loopback
}

/// As a browser writes it in `Origin`: in lower case, and without a default port.
pub fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

impl Site {
    pub fn url(&self) -> String {
        self.public_origin().unwrap_or_else(|| self.local_url())
    }

    pub fn public_origin(&self) -> Option<String> {
        self.public.as_ref().map(origin)
    }

    pub fn local_url(&self) -> String {
        self.origin_of(&self.name.clone().unwrap_or_else(|| match self.address.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => Ipv4Addr::LOCALHOST.to_string(),
            IpAddr::V6(ip) if ip.is_unspecified() => Ipv6Addr::LOCALHOST.to_string(),
            ip => ip.to_string(),
        }))
    }

    /// The one that another device is most likely to reach.
    pub fn device_url(&self) -> Option<String> {
        self.public_origin().or_else(|| Some(self.origin_of(&self.outward().first()?.to_string())))
    }

    pub fn urls(&self) -> Vec<String> {
        let outward = self.outward().into_iter().map(|ip| self.origin_of(&ip.to_string()));
        let mut urls: Vec<_> = [self.local_url()].into_iter().chain(outward).collect();
        urls.extend(self.public_origin());
        urls.dedup();
        urls
    }

    /// The origins that a connection which arrived at `local` may use. A name that someone else's
    /// DNS points here is not among them.
    pub fn origins(&self, local: IpAddr) -> Vec<String> {
        let names = self.own_names().chain([local.to_canonical().to_string()]);
        names.map(|it| self.origin_of(&it)).chain(self.public_origin()).collect()
    }

    fn own_names(&self) -> impl Iterator<Item = String> {
        ["localhost", "127.0.0.1", "::1"].map(String::from).into_iter().chain(self.name.clone())
    }

    /// What a certificate should name.
    fn hosts(&self) -> Vec<String> {
        let public = self.public.as_ref().and_then(Url::domain).map(String::from);
        self.own_names().chain(self.outward().iter().map(IpAddr::to_string)).chain(public).collect()
    }

    /// The addresses at which other machines reach it, with those of home networks first.
    fn outward(&self) -> Vec<IpAddr> {
        let bound = self.address.ip();
        let mut all = vec![bound];
        if bound.is_unspecified() {
            let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
            all = interfaces.iter().filter(|it| it.is_oper_up()).map(|it| it.ip()).collect();
        }
        all.retain(|ip| !ip.is_loopback() && (ip.is_ipv4() || bound.is_ipv6()));
        all.sort_by_key(|ip| match ip {
            IpAddr::V4(ip) => u8::from(!ip.octets().starts_with(&[192, 168])),
            IpAddr::V6(_) => 2,
        });
        all
    }

    fn origin_of(&self, host: &str) -> String {
        let (scheme, usual) = if self.tls.is_some() { ("https", 443) } else { ("http", 80) };
        let host = if host.contains(':') { format!("[{host}]") } else { host.into() };
        match self.address.port() {
            port if port == usual => format!("{scheme}://{host}"),
            port => format!("{scheme}://{host}:{port}"),
        }
    }
}
