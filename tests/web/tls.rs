//! Certificates and HTTP/2.

use std::os::unix::fs::PermissionsExt;

use rcgen::{CertificateParams, KeyPair, date_time_ymd};
use reqwest::{Method, Version};

use crate::device::*;
use crate::harness::*;

/// A certificate for 127.0.0.1 that is valid between two years, and its key.
fn certificate(from: i32, to: i32) -> (String, String) {
    let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    (params.not_before, params.not_after) = (date_time_ymd(from, 1, 1), date_time_ymd(to, 1, 1));
    let key = KeyPair::generate().unwrap();
    (params.self_signed(&key).unwrap().pem(), key.serialize_pem())
}

#[test]
fn a_self_signed_certificate_serves_http2_and_keeps_its_fingerprint() {
    let world = World::empty();
    let web = Web::start_with(&world, "--host 0.0.0.0 --tls-self-signed");
    assert!(web.url.starts_with("https://127.0.0.1:"), "{}", web.url);
    assert_eq!(web.started["insecure"], false);
    let paired = web.try_code(&web.started["pairing_code"]);
    assert_contains(paired.header("set-cookie"), "; Secure");
    let device = web.device(&paired);
    let reply = device.request(Method::GET, "/api/dashboard").send().unwrap();
    assert_eq!((reply.status().as_u16(), reply.version()), (200, Version::HTTP_2));
    device.with("host", "foreign.example").get("/api/dashboard").refused(403, "forbidden");

    let old = client().http1_only().tls_danger_accept_invalid_certs(true).tls_info(true);
    let reply = old.build().unwrap().get(format!("{}/healthz", web.url)).send().unwrap();
    assert_eq!((reply.status().as_u16(), reply.version()), (200, Version::HTTP_11));
    let seen = reply.extensions().get::<reqwest::tls::TlsInfo>().unwrap().peer_certificate();
    assert_eq!(web.started["fingerprint"], workspace_web::fingerprint(seen.unwrap()));
    let key = world.path("home/self-signed.key").metadata().unwrap();
    assert_eq!(key.permissions().mode() & 0o777, 0o600);

    // More than the six connections that a browser allows itself under HTTP/1.
    let mut streams: Vec<_> = (0..8).map(|_| device.follow("/api/events")).collect();
    world.ok("pool disable coding");
    assert!(streams.iter_mut().all(|it| it.next().unwrap().data["type"] == "pool.updated"));
    assert_contains(world.ok("web restart").stdout, &text(&web.started["fingerprint"]));
    assert_eq!(streams.into_iter().flatten().count(), 0);
    device.get("/api/dashboard").ok();
}

#[test]
fn a_users_own_certificate_is_served_and_a_broken_renewal_leaves_it_serving() {
    let world = World::empty();
    let (cert, key) = certificate(2020, 2999);
    world.write("cert.pem", &format!("\u{feff}{}", cert.replace('\n', "\r\n")));
    world.write("key.pem", &key);
    let url = text(&world.json("web start --port 0 --tls-cert cert.pem --tls-key key.pem")["url"]);
    let trusted = reqwest::Certificate::from_pem(cert.as_bytes()).unwrap();
    let http = client().tls_certs_only([trusted]).build().unwrap();
    Reply::to(http.get(format!("{url}/healthz"))).ok();

    world.write("cert.pem", "half written");
    world.refused("web restart", "invalid");
    Reply::to(http.get(format!("{url}/healthz"))).ok();
}

#[test]
fn a_bad_certificate_fails_the_start_and_says_why() {
    let world = World::empty();
    for (name, from, to) in [("good", 2020, 2999), ("old", 2020, 2021), ("early", 2998, 2999)] {
        let (cert, key) = certificate(from, to);
        world.write(&format!("{name}.crt"), &cert);
        world.write(&format!("{name}.key"), &key);
    }
    world.write("cut.crt", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    for (cert, key, why) in [
        ("missing.crt", "good.key", "missing.crt cannot be read"),
        ("tmp", "good.key", "tmp is not a PEM file"),
        ("good.key", "good.key", "good.key holds no PEM certificate"),
        ("cut.crt", "good.key", "cut.crt is not a usable certificate"),
        ("good.crt", "good.crt", "good.crt holds no unencrypted PEM private key"),
        ("good.crt", "old.key", "old.key is not the key of the certificate"),
        ("old.crt", "old.key", "old.crt has expired"),
        ("early.crt", "early.key", "early.crt is not valid yet"),
    ] {
        let start = format!("web start --port 0 --tls-cert {cert} --tls-key {key}");
        assert_contains(&world.refused(start, "invalid")["message"], why);
    }
    world.run("web start --tls-cert good.crt").exits(2);
    assert_eq!(world.json("web status")["running"], false);
}
