//! An outside program that plays a seat, over its standard input and output.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use paintwar_protocol::{ClientMessage, Format};

use crate::failure::{Failure, Outcome};

/// What a program is given to start up in, on top of the time for its first answer.
const START_TIME: Duration = Duration::from_secs(10);
/// What it is given to exit in, once its input has ended.
const EXIT_TIME: Duration = Duration::from_secs(1);
const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_MESSAGES: usize = 64;

pub struct Program {
    child: Child,
    /// Lines to write, and whether to read an answer after them. A thread does both, so that a program that neither
    /// reads nor writes can be given up on.
    questions: Option<Sender<(Vec<u8>, bool)>>,
    /// Each line, and whether the program had already written more.
    answers: Receiver<(Vec<u8>, bool)>,
    has_answered: bool,
}

impl Program {
    /// `command` is split into words as a shell would, but no shell runs it.
    pub fn start(command: &str) -> Outcome<Self> {
        let bad = |cause: &dyn std::fmt::Display| Failure::Input(format!("--bots exec:{command}: {cause}"));
        let words = shlex::split(command).ok_or_else(|| bad(&"a quote is not closed"))?;
        let (program, arguments) = words.split_first().ok_or_else(|| bad(&"it names no program"))?;
        let started = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| bad(&error))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");

        let ((questions, asked), (answer, answers)) = (mpsc::channel::<(Vec<u8>, bool)>(), mpsc::channel());
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            for (lines, wants_answer) in asked {
                if input.write_all(&lines).is_err() {
                    return;
                }
                if wants_answer {
                    let mut line = Vec::new();
                    let size = output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).unwrap_or(0);
                    if size == 0 || answer.send((line, !output.buffer().is_empty())).is_err() {
                        return;
                    }
                }
            }
        });
        Ok(Self { child, questions: Some(questions), answers, has_answered: false })
    }

    /// Writes lines. With `wants_answer`, [`Self::answer`] must follow.
    pub fn tell(&mut self, lines: Vec<u8>, wants_answer: bool) {
        if let Some(questions) = &self.questions {
            // If the program has gone, the wait for its answer says so.
            questions.send((lines, wants_answer)).ok();
        }
    }

    /// The messages of its next line. An error says what the program did wrong.
    pub fn answer(&mut self, patience: Duration) -> Result<Vec<ClientMessage>, String> {
        let patience = if self.has_answered { patience } else { patience + START_TIME };
        let (line, has_written_more) = match self.answers.recv_timeout(patience) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Timeout) => {
                self.child.kill().ok();
                return Err(format!("gave no answer within {patience:?}; does it flush its output?"));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(match self.wait_for_exit() {
                    Some(status) => format!("ended ({status})"),
                    None => "closed its input or its output".into(),
                });
            }
        };
        self.has_answered = true;
        let quoted = || format!("{:.80}", String::from_utf8_lossy(&line).trim());
        let messages = read_messages(&line).map_err(|fault| format!("wrote {:?}: {fault}", quoted()))?;
        // The spare lines would pass for the next answers, and the program would play further and further behind.
        if has_written_more {
            return Err("wrote more than one line for a tick; answer only the last part of each `tick`".into());
        }
        Ok(messages)
    }

    fn wait_for_exit(&mut self) -> Option<std::process::ExitStatus> {
        let began = Instant::now();
        while began.elapsed() < EXIT_TIME {
            if let Ok(Some(status)) = self.child.try_wait() {
                return Some(status);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        None
    }
}

fn read_messages(line: &[u8]) -> Result<Vec<ClientMessage>, String> {
    let entries: Vec<serde_json::Value> =
        serde_json::from_slice(line).map_err(|_| "an answer is a JSON array of messages, on one line")?;
    if entries.len() > MAX_MESSAGES {
        return Err(format!("an answer has at most {MAX_MESSAGES} messages"));
    }
    let mut messages = Vec::new();
    for entry in entries {
        let message = Format::Json.decode_leniently(entry.to_string().as_bytes()).map_err(|error| error.to_string())?;
        if message == ClientMessage::Unknown {
            return Err("a message's `type` is not known".into());
        }
        messages.push(message);
    }
    Ok(messages)
}

impl Drop for Program {
    fn drop(&mut self) {
        self.questions = None;
        if self.wait_for_exit().is_none() {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}
