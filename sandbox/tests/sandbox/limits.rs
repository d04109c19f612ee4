use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use echo_sandbox::{Sandbox, SandboxConfig};
use echo_tools::{Call, Caller, ErrorKind, Halt, NoInput, Role, Spec, Surface, Tool, cpu_clock};
use serde_json::json;

use crate::rig::Rig;

fn usual() -> SandboxConfig {
    SandboxConfig::default()
}

#[tokio::test]
async fn a_script_has_no_files_network_or_environment() {
    let rig = Rig::new();
    let kinds = rig
        .value("return [typeof process, typeof fetch, typeof std, typeof os, typeof host, typeof WebAssembly]")
        .await;
    assert_eq!(kinds, json!(vec!["undefined"; 6]));
    rig.fails("require('fs')", &["no files or network"]).await;
    rig.fails("await import('fs')", &["module"]).await;
    assert_eq!(rig.value("return eval('\"process require fs\"')").await, "process require fs");
}

#[tokio::test]
async fn each_run_is_fresh() {
    let rig = Rig::new();
    let first = rig.value("globalThis.left = 1; Array.prototype.odd = 1; return Math.random()").await;
    let second = rig.value("return [typeof left, typeof [].odd, Math.random()]").await;
    assert_eq!((&second[0], &second[1]), (&json!("undefined"), &json!("undefined")));
    assert_ne!(first, second[2]);
}

#[tokio::test]
async fn a_script_has_its_callers_rights() {
    let rig = Rig::new();
    let run = async |role| {
        let call = Call::new(Caller::player("Sam", role), Surface::Model);
        rig.registry.call("run_script", json!({ "code": "await tools.forget()" }), call).await
    };
    assert_eq!(run(Role::Guest).await.unwrap_err().kind, ErrorKind::Denied);
    assert_eq!(run(Role::Friend).await.unwrap_err().kind, ErrorKind::Denied);
    assert!(rig.journal().is_empty());
    run(Role::Owner).await.unwrap();
    rig.fails("await tools.run_script({ code: '' })", &["no tool named"]).await;
}

#[tokio::test]
async fn processor_time_is_limited_and_waiting_is_free() {
    let rig = Rig::with(SandboxConfig { cpu_seconds: 0.2, ..usual() });
    for code in [
        "for (;;) {}",
        "for (;;) try { for (;;) {} } catch {}",
        "for (;;) await null",
        "/(a+)+$/.test('a'.repeat(60) + 'b')",
        "for (;;) bot.findBlocks({ matching: 1 })",
        "for (;;) { for (let i = 0; i < 1e5; i++); await sleep(1) }",
        "return { toJSON () { for (;;) {} } }",
    ] {
        rig.fails(code, &["0.2 s of CPU"]).await;
    }
    assert_eq!(rig.value("await sleep(500); return 1").await, 1);
}

#[tokio::test]
async fn each_other_limit_has_its_own_error() {
    let rig = Rig::new();
    rig.fails("const all = []; for (;;) try { all.push(new Uint8Array(1e6)) } catch {}", &["64 MiB of memory"]).await;
    assert_eq!(rig.value("return new Uint8Array(40e6).length").await, 40_000_000);
    rig.fails(&"// padding\n".repeat(7000), &["76 KiB, and the limit is 64"]).await;
    rig.fails("for (;;) console.log('')", &["output passed 64 KiB"]).await;
    rig.fails("return 'x'.repeat(70000)", &["output passed 64 KiB"]).await;
    rig.fails("return 'x'.repeat(2e6)", &["output passed 64 KiB"]).await;
    rig.fails("tools.say({ message: 'x'.repeat(2e6) })", &["too much data"]).await;
    rig.fails("for (;;) tools.hang({ message: 'x'.repeat(9e5) })", &["too much data"]).await;
    rig.fails("await new Promise(() => {})", &["can never settle"]).await;

    let rig = Rig::new();
    rig.sandbox.reconfigure(SandboxConfig { actions: 3, total_seconds: 1, ..usual() });
    assert_eq!(rig.fails("await tools.hang()", &["1 s in all", "Got halfway"]).await.kind, ErrorKind::TimedOut);
    rig.sandbox.reconfigure(SandboxConfig { actions: 3, ..usual() });
    rig.fails("for (;;) await tools.say().catch(() => {})", &["limit of 3 actions"]).await;
    assert_eq!(rig.journal(), ["hang", "hang stopped", "say", "say", "say"]);
}

#[tokio::test]
async fn cancelling_stops_the_script_and_its_action() {
    let (rig, halt) = (Rig::new(), Halt::new());
    let code = "console.log('going'); await tools.say(); await tools.hang().catch(() => {}); await tools.craft()";
    let call = Call::new(Caller::console(), Surface::Mcp).with_halt(&halt);
    let cancel = async {
        rig.until_noted("hang").await;
        halt.stop("Sam said stop.");
    };
    let error = tokio::join!(rig.registry.call("run_script", json!({ "code": code }), call), cancel).0.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Cancelled);
    assert!(
        ["Sam said stop.", "going", "Did say", "Got halfway"].iter().all(|words| error.message.contains(words)),
        "{error}"
    );
    assert_eq!(rig.journal(), ["say", "hang", "hang stopped"]);
}

#[tokio::test]
async fn no_action_outlives_its_script() {
    let rig = Rig::new();
    rig.fails("tools.hang(); tools.craft(); await sleep(20); throw new Error('oops')", &["oops"]).await;
    assert_eq!(rig.journal(), ["hang", "hang stopped"]);
    assert!(rig.registry.body().job().is_none());
}

/// The runtime of this test has one thread, so nothing else could run if the script spun on it.
#[tokio::test]
async fn a_spinning_script_holds_up_nothing_and_ends_when_dropped() {
    let rig = Rig::with(SandboxConfig { cpu_seconds: 3600.0, ..usual() });
    let others = async {
        rig.until_noted("say").await;
        rig.call("forget", json!({})).await.unwrap();
    };
    let owners = std::sync::Arc::strong_count(&rig.world);
    tokio::select! {
        ended = rig.run("tools.say(); for (;;) {}") => panic!("{ended:?}"),
        () = others => {}
    }
    // The script's thread holds the world until it ends.
    for _ in 0..6000 {
        if std::sync::Arc::strong_count(&rig.world) == owners {
            return;
        }
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    panic!("the script still runs");
}

#[tokio::test]
async fn the_compiled_engine_is_cached_and_a_damaged_cache_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let start = async || Rig::around(Sandbox::new(usual(), folder.path())).value("return 6 * 7").await;
    let files = |folder: &std::path::Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_code = |path: &std::path::PathBuf| path.extension().is_some_and(|extension| extension == "bin");

    Rig::new().value("").await;
    for file in files(concat!(env!("CARGO_TARGET_TMPDIR"), "/sandbox-cache").as_ref()).filter(is_code) {
        let mut bytes = fs::read(&file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        bytes[..32].fill(0);
        fs::write(folder.path().join(file.file_name().unwrap()), bytes).unwrap();
    }
    assert_eq!(start().await, 42);
    let mended = files(folder.path()).filter(is_code).find(|file| fs::read(file).unwrap()[..32] != [0; 32]).unwrap();
    let written = fs::metadata(&mended).unwrap().modified().unwrap();
    assert_eq!(start().await, 42);
    assert_eq!(fs::metadata(&mended).unwrap().modified().unwrap(), written);
}

#[test]
fn a_bad_limit_is_refused_by_name() {
    usual().validate().unwrap();
    assert_eq!(
        SandboxConfig { memory_mib: 0, ..usual() }.validate().unwrap_err(),
        "scripts.memory_mib is 0. Choose 8 to 2048."
    );
    assert!(SandboxConfig { cpu_seconds: f64::NAN, ..usual() }.validate().is_err());
}

#[tokio::test]
async fn the_searches_of_its_tools_count_against_its_processor_time() {
    let rig = Rig::with(SandboxConfig { cpu_seconds: 0.5, ..SandboxConfig::default() });
    let searches = Arc::new(AtomicUsize::new(0));
    let search = async |searches: Arc<AtomicUsize>, call: Call, _: NoInput| {
        let spin = move || {
            let end = cpu_clock() + Duration::from_millis(100);
            while cpu_clock() < end {}
            json!({ "searches": searches.fetch_add(1, Ordering::Relaxed) })
        };
        call.compute(spin).await
    };
    rig.registry.add([Tool::new(Spec::reading("search", ""), searches.clone(), search)]);
    rig.fails("await Promise.all(Array.from({ length: 50 }, () => tools.search()))", &["0.5 s of CPU"]).await;
    assert!(searches.load(Ordering::Relaxed) <= 7);
}

#[tokio::test]
async fn results_that_it_never_takes_in_count_against_its_memory() {
    let rig = Rig::with(SandboxConfig { memory_mib: 8, cpu_seconds: 120.0, ..SandboxConfig::default() });
    let bulk = async |(), _, _: NoInput| Ok(json!({ "text": "x".repeat(900_000) }));
    rig.registry.add([Tool::new(Spec::reading("bulk", ""), (), bulk)]);
    rig.fails("for (let i = 0; i < 100; i++) tools.bulk(); for (;;) {}", &["8 MiB of memory"]).await;
}
