//! Players who cancel or connect again at the worst moment of a ranked queue. Virtual time lets a test find that moment.

use paintwar_game::Dice;
use paintwar_protocol::{ClientMessage, Format, Join, ServerMessage};

use super::{cluster::Cluster, network::Link};

struct Scene {
    cluster: Cluster,
    dice: Dice,
}

/// A connection, and how the server has answered its join.
struct Player {
    link: Link,
    join: Join,
    seated_in: Option<String>,
    refused_with: Option<String>,
}

impl Scene {
    fn new(nodes: usize, seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        Self { cluster: Cluster::new(nodes, true, &mut dice), dice }
    }

    fn connect(&self, node: usize, subject: &str, mut join: Join) -> Player {
        join.jwt = self.cluster.jwt_of(subject);
        let link = self.dial(&self.cluster.processes[node].url, &join);
        Player { link, join, seated_in: None, refused_with: None }
    }

    fn dial(&self, url: &str, join: &Join) -> Link {
        let link = self.cluster.network.connect(url, [127, 0, 0, 1].into(), Format::Json).unwrap();
        link.send(&ClientMessage::Join(join.clone()));
        link
    }

    /// Runs some steps, in which the players read and follow redirects.
    fn run(&mut self, steps: u32, players: &mut [&mut Player]) {
        for _ in 0..steps {
            self.cluster.step(&mut self.dice);
            for player in players.iter_mut() {
                self.read(player);
            }
        }
    }

    fn read(&self, player: &mut Player) {
        while let Some(Ok(message)) = player.link.read() {
            match message {
                ServerMessage::Welcome(welcome) => player.seated_in = Some(welcome.match_id),
                ServerMessage::Error(error) => player.refused_with = Some(error.code),
                ServerMessage::Redirect(redirect) => {
                    let mut join = redirect.match_id.map_or(player.join.clone(), |id| Join::match_id(&id));
                    join.jwt.clone_from(&player.join.jwt);
                    player.link = self.dial(&redirect.url, &join);
                }
                _ => {}
            }
        }
    }
}

#[test]
fn a_party_gathers_afresh_when_a_member_connects_again() {
    let mut scene = Scene::new(1, 0);
    let party = Join::preset("pairs").in_party("friends", 2);
    let (mut ada, mut old_bob) = (scene.connect(0, "ada", party.clone()), scene.connect(0, "bob", party.clone()));
    scene.run(80, &mut [&mut ada, &mut old_bob]);
    let mut bob = scene.connect(0, "bob", party.clone());
    scene.run(40, &mut [&mut ada, &mut old_bob, &mut bob]);
    assert_eq!((ada.refused_with.as_deref(), old_bob.refused_with.as_deref()), (Some("moving"), Some("replaced")));

    let mut ada = scene.connect(0, "ada", party);
    let [mut eve, mut sam] = ["eve", "sam"].map(|subject| scene.connect(0, subject, Join::preset("pairs")));
    scene.run(160, &mut [&mut ada, &mut bob, &mut eve, &mut sam]);
    assert!(bob.seated_in.is_some() && bob.seated_in == ada.seated_in, "{:?}", bob.refused_with);
}

#[test]
fn whenever_a_player_connects_again_the_new_connection_gets_any_seat_that_the_old_one_took() {
    let mut seats_passed_on = 0;
    for nodes in [1, 2] {
        for moment in 30..90 {
            let mut scene = Scene::new(nodes, 0);
            let [mut ada, mut old_bob] =
                ["ada", "bob"].map(|subject| scene.connect(0, subject, Join::preset("ranked")));
            scene.run(moment, &mut [&mut ada, &mut old_bob]);
            let had_seat = old_bob.seated_in.is_some();
            let mut bob = scene.connect(nodes - 1, "bob", Join::preset("ranked"));
            scene.run(20, &mut [&mut ada, &mut old_bob, &mut bob]);
            let mut eve = scene.connect(0, "eve", Join::preset("ranked"));
            scene.run(160, &mut [&mut ada, &mut old_bob, &mut bob, &mut eve]);
            if old_bob.seated_in.is_some() {
                assert_eq!(bob.seated_in, old_bob.seated_in, "on {nodes} nodes, at step {moment}");
                seats_passed_on += u32::from(!had_seat);
            }
        }
    }
    assert!(seats_passed_on > 0, "no step lay between the call and the seat");
}

#[test]
fn a_cancel_that_comes_while_the_match_is_being_made_takes_no_seat() {
    let mut late_cancels = 0;
    for moment in 30..90 {
        let mut scene = Scene::new(1, 0);
        let [mut ada, mut bob] = ["ada", "bob"].map(|subject| scene.connect(0, subject, Join::preset("ranked")));
        scene.run(moment, &mut [&mut ada, &mut bob]);
        let has_match = scene.cluster.processes[0].app.metrics.matches.get() > 0;
        // A match is made only after both have been called, and it is not entered before the store has it.
        if has_match && super::live_matches(&scene.cluster.kept).is_empty() {
            ada.link.send(&ClientMessage::Leave);
            bob.link.send(&ClientMessage::Leave);
            scene.run(80, &mut [&mut ada, &mut bob]);
            assert_eq!((ada.seated_in, bob.seated_in), (None, None), "at step {moment}");
            late_cancels += 1;
        }
    }
    assert!(late_cancels > 0, "no step lay between the call and the seat");
}
