//! Alone in its program, since nothing can be started after it.

use pathsmith_sandbox::{Command, Error, kill_all};

#[test]
fn kill_all_ends_every_child_and_refuses_new_ones() {
    let mut child = Command::new("sleep").arg("600").spawn().unwrap();
    kill_all();
    assert_eq!(std::io::read_to_string(child.stdout.take().unwrap()).unwrap(), "");
    assert!(matches!(child.stop(), Err(Error::Interrupted)));
    assert!(matches!(Command::new("true").output(), Err(Error::Interrupted)));
}
