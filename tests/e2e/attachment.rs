//! Files on requirements and clarifications.

use std::io::{Cursor, Write};

use pdf_extract::{
    Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary,
};

use crate::harness::*;

/// One page that is drawn by these operators.
fn pdf(operators: &str, password: Option<&str>) -> Vec<u8> {
    let mut file = Document::with_version("1.5");
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let content = file.add_object(Stream::new(dictionary! {}, operators.into()));
    let pages = file.new_object_id();
    let page = file.add_object(dictionary! {
        "Type" => "Page", "Parent" => pages, "Contents" => content,
        "MediaBox" => vec![0.into(), 0.into(), 600.into(), 800.into()],
        "Resources" => dictionary! {"Font" => dictionary! {"F1" => font}},
    });
    file.set_object(
        pages,
        dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1},
    );
    let root = file.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
    file.trailer.set("Root", root);
    file.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    if let Some(user_password) = password {
        let version = EncryptionVersion::V2 {
            document: &file,
            owner_password: "owner",
            user_password,
            key_length: 128,
            permissions: Permissions::all(),
        };
        file.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
    }
    let mut bytes = Vec::new();
    file.save_to(&mut bytes).unwrap();
    bytes
}

const WORDS: &str = "BT /F1 12 Tf 50 700 Td (Refunds take three days) Tj ET";

fn docx(body: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    write!(zip, "<w:document><w:body>{body}</w:body></w:document>").unwrap();
    zip.finish().unwrap().into_inner()
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn flags(world: &World, files: &[(&str, Vec<u8>)]) -> String {
    let save = |(name, content): &(&str, Vec<u8>)| {
        std::fs::write(world.path(name), content).unwrap();
        format!(" --attach {}", quote(name))
    };
    files.iter().map(save).collect()
}

fn file_of(prompt: &str, name: &str) -> String {
    let rest = prompt.split_once(&format!("name=\"{name}\" file=\"")).unwrap().1;
    rest.split_once('"').unwrap().0.into()
}

#[test]
fn agents_get_the_text_of_each_kind_and_the_images() {
    let (world, app) = World::with_app();
    let table = "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Fees &amp; 支付</w:t></w:r>\
        <w:del><w:r><w:delText>gone</w:delText></w:r></w:del></w:p><w:tbl><w:tr>\
        <w:tc><w:p><w:r><w:t>Card</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>2%</w:t></w:r></w:p></w:tc>\
        </w:tr></w:tbl>";
    let utf16 = "\u{feff}BMW 一\r\n二".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let files = [
        ("wide shot.PNG", png(2400, 12)),
        ("notes.md", utf16),
        ("spec.pdf", pdf(WORDS, None)),
        ("locked for printing.pdf", pdf(WORDS, Some(""))),
        ("Fees.DOCX", docx(table)),
        ("log.txt", format!("{}the end", "line\n".repeat(100_000)).into()),
    ];
    let attach = flags(&world, &files).replace("--attach ", "--attach ../");
    world.run_in(&app, format!("ship Pay {attach}")).exits(3);
    world.ship("pay");

    for kind in ["analysis", "implement", "final_review", "test"] {
        let prompt = text(&world.agent.runs(kind)[0]["prompt"]);
        for words in ["BMW 一\n二", "Fees & 支付\nCard | 2% |\n", "only its start"] {
            assert_contains(&prompt, words);
        }
        assert_eq!(prompt.matches("Refunds take three days").count(), 2);
        assert!(prompt.len() < 200_000);
    }
    let listed = world.requirement("pay")["attachments"].take();
    assert_eq!(
        column(listed.as_array().unwrap(), "type"),
        ["png", "text", "pdf", "pdf", "docx", "text"]
    );
    world.ok(format!("req attachment {} --save copy.png", listed[0]["id"]));
    assert!(std::fs::read(world.path("copy.png")).unwrap() == files[0].1);
    world.refused(format!("req attachment {} --save copy.png", listed[1]["id"]), "io");
}

#[test]
fn an_answer_brings_files_that_the_agent_can_open() {
    let (world, _) = World::with_app();
    world.agent.once("analysis", |_| json!({"questions": [{"text": "How should it look?"}]}));
    let again = world.agent.hold("analysis");
    world.start("pay");
    let gate = world.gate("pay", "requirement_clarification");
    let long = format!("{}the end", "line\n".repeat(100_000));
    let attach = flags(&world, &[("look.png", png(2400, 12)), ("log.txt", long.clone().into())]);
    world.ok(World::response(&gate, json!({"message": "Like this"})) + &attach);

    let again = again.arrived();
    let image = file_of(&again.prompt(), "look.png");
    assert_eq!(again.line["images"], json!([image]));
    assert_eq!(image::image_dimensions(image).unwrap(), (2000, 10));
    assert!(std::fs::read_to_string(file_of(&again.prompt(), "log.txt")).unwrap() == long);

    let id = &world.requirement("pay")["attachments"][0]["id"];
    let left = world.json(format!("req update pay --detach {id}"))["attachments"].take();
    assert_eq!(column(left.as_array().unwrap(), "name"), ["log.txt"]);
}

#[test]
fn a_bad_file_is_named_with_its_cause_and_nothing_is_saved() {
    let (world, _) = World::with_app();
    let (daemon, good) = (world.daemon_pid(), flags(&world, &[("good.txt", "fine".into())]));
    let half = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    for (name, content, code, cause) in [
        ("secret.pdf", pdf(WORDS, Some("secret")), "invalid", "encrypted"),
        ("cut.pdf", half(pdf(WORDS, None)), "invalid", "damaged"),
        ("crash.pdf", pdf("BT (no font is set) Tj Td ET", None), "invalid", "cannot handle"),
        ("scan.pdf", pdf("", None), "invalid", "no text"),
        ("cut.docx", half(docx("<w:p/>")), "invalid", "damaged"),
        ("secret.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".into(), "invalid", "encrypted"),
        ("long.docx", docx(&format!("<w:t>{}</w:t>", "x".repeat(3 << 20))), "too_large", "1 MiB"),
        ("cut.png", half(png(64, 64)), "invalid", "damaged"),
        ("words.jpg", "words".into(), "invalid", "damaged"),
        ("latin.txt", b"caf\xe9".into(), "invalid", "UTF-8"),
        ("empty.md", Vec::new(), "invalid", "no text"),
        ("huge.txt", vec![b'x'; (25 << 20) + 1], "too_large", "25 MiB"),
    ] {
        let bad = flags(&world, &[(name, content)]);
        let error = world.refused(format!("req submit Pay --repo app {good} {bad}"), code);
        assert_contains(&error["message"], name);
        assert_contains(&error["message"], cause);
    }
    let names: Vec<_> = (0..21).map(|it| format!("{it}.txt")).collect();
    let many: Vec<_> = names.iter().map(|it| (it.as_str(), "x".into())).collect();
    world.refused(format!("req submit Pay --repo app {}", flags(&world, &many)), "too_large");
    assert!(world.items("req list --all").is_empty());
    assert_eq!(world.daemon_pid(), daemon);
}

#[test]
fn a_file_at_the_limit_is_taken() {
    let (world, _) = World::with_app();
    let mut padded = png(8, 8);
    padded.resize(25 << 20, 0);
    let attach = flags(&world, &[("big.png", padded)]);
    assert_eq!(
        world.json(format!("req submit Pay --repo app {attach}"))["attachments"][0]["bytes"],
        25 << 20
    );
}
