//! The workers of this process, and its connections to other processes.
//!
//! `timely` can open the connections itself, but reports its progress on standard output, among
//! the answers, and waits for ever.

use std::any::Any;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, ensure};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Config, Hooks};

use crate::road::Split;

const PATIENCE: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_millis(20);

pub struct Cluster {
    workers: u16,
    process: u16,
    /// Every process's address. Empty if this is the only one.
    peers: Vec<String>,
}

impl Cluster {
    pub fn new(workers: u16, process: u16, peers: Vec<String>) -> Result<Self> {
        let processes = peers.len().max(1);
        ensure!(
            usize::from(process) < processes,
            "--process is {process}, but --peers names processes 0 to {}",
            processes - 1
        );
        Ok(Self { workers, process, peers })
    }

    pub fn split(&self) -> Split {
        Split { workers: usize::from(self.workers) * self.peers.len().max(1) }
    }

    pub fn local_workers(&self) -> Range<usize> {
        let first = usize::from(self.process) * usize::from(self.workers);
        first..first + usize::from(self.workers)
    }

    /// The channels of each local worker, and the network threads that serve them.
    pub fn connect(&self) -> Result<(Vec<AllocatorBuilder>, Box<dyn Any + Send>)> {
        let workers = self.workers.into();
        if self.peers.len() < 2 {
            let config = if workers == 1 { Config::Thread } else { Config::Process(workers) };
            return config.try_build().map_err(Error::msg);
        }
        let hooks = Hooks::default();
        let local =
            ProcessBuilder::new_typed_vector(workers, hooks.refill.clone(), hooks.spill.clone());
        let (channels, network) = initialize_networking_from_sockets(
            local,
            self.sockets()?,
            self.process.into(),
            workers,
            hooks,
        )?;
        Ok((channels.into_iter().map(AllocatorBuilder::Tcp).collect(), Box::new(network)))
    }

    /// Calls the earlier processes, and is called by the later ones.
    fn sockets(&self) -> Result<Vec<Option<TcpStream>>> {
        let (process, deadline) = (usize::from(self.process), Instant::now() + PATIENCE);
        let mut sockets: Vec<_> = self.peers.iter().map(|_| None).collect();
        let own = &self.peers[process];
        let listener = TcpListener::bind(own).with_context(|| format!("cannot listen on {own}"))?;
        listener.set_nonblocking(true)?;
        eprintln!("listening on {}", listener.local_addr()?);

        for (earlier, address) in self.peers[..process].iter().enumerate() {
            let socket =
                persist(deadline, io::ErrorKind::ConnectionRefused, || TcpStream::connect(address))
                    .with_context(|| format!("cannot reach process {earlier} at {address}"))?;
            ensure!(self.greet(&socket)? == earlier, "{address} is not process {earlier}");
            sockets[earlier] = Some(socket);
        }
        for _ in process + 1..self.peers.len() {
            let (socket, address) =
                persist(deadline, io::ErrorKind::WouldBlock, || listener.accept())
                    .with_context(|| format!("not every process connected within {PATIENCE:?}"))?;
            let later = self.greet(&socket)?;
            let is_awaited = later > process && sockets.get(later).is_some_and(Option::is_none);
            ensure!(is_awaited, "{address} says that it is process {later}, which is not awaited");
            sockets[later] = Some(socket);
        }
        Ok(sockets)
    }

    /// Checks that the other end has the same idea of the cluster, and returns its number.
    fn greet(&self, mut socket: &TcpStream) -> Result<usize> {
        let ours = [self.process, self.workers, self.peers.len() as u16].map(u16::to_be_bytes);
        let mut theirs = [[0; 2]; 3];
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.write_all(ours.as_flattened())?;
        socket.read_exact(theirs.as_flattened_mut()).context("a peer did not introduce itself")?;
        socket.set_read_timeout(None)?;
        let [process, workers, peers] = theirs.map(u16::from_be_bytes);
        ensure!(
            ours[1..] == theirs[1..],
            "process {process} has --workers {workers} and {peers} --peers; all must have the same"
        );
        Ok(process.into())
    }
}

/// Tries again until the deadline, while the error is `transient`.
fn persist<T>(
    deadline: Instant,
    transient: io::ErrorKind,
    attempt: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if error.kind() == transient && Instant::now() < deadline => {
                thread::sleep(RETRY)
            }
            outcome => return outcome,
        }
    }
}
