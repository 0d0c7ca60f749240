//! Whether the process that a client's state file names is still that client.

use crate::time::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Liveness {
    Dead,
    /// The pid belongs to another namespace, such as a container's, so it means nothing here.
    Unknowable,
    /// Stopped with Ctrl-Z.
    Suspended,
    Alive,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ProcessId {
    pub pid: u32,
    /// In the kernel's ticks. It tells the client from a later process with the same pid.
    pub start_ticks: Option<String>,
    pub domain: Option<String>,
    pub started_at: Option<Millis>,
}

#[cfg(target_os = "linux")]
impl ProcessId {
    pub fn liveness(&self) -> Liveness {
        let Ok(namespace) = std::fs::read_link("/proc/self/ns/pid") else { return Liveness::Unknowable };
        if self.domain.as_ref().is_some_and(|domain| !domain.ends_with(&*namespace.to_string_lossy())) {
            return Liveness::Unknowable;
        }
        let stat = std::fs::read(format!("/proc/{}/stat", self.pid)).unwrap_or_default();
        let stat = String::from_utf8_lossy(&stat);
        // The program's name, in brackets, can hold anything. The state is field 3, and the start time field 22.
        let fields: Vec<&str> = stat.rsplit_once(')').map_or("", |(_, rest)| rest).split_whitespace().collect();
        let is_same = |ticks: &&str| self.start_ticks.as_ref().is_none_or(|known| known == ticks);
        match fields.first().filter(|_| fields.get(19).is_some_and(is_same)) {
            None | Some(&"Z" | &"X") => Liveness::Dead,
            Some(&"T") => Liveness::Suspended,
            Some(_) => Liveness::Alive,
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl ProcessId {
    pub fn liveness(&self) -> Liveness {
        use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

        if self.domain.as_ref().is_some_and(|domain| domain.starts_with("linux:")) {
            return Liveness::Unknowable;
        }
        let (mut system, pid) = (System::new(), Pid::from_u32(self.pid));
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        // A process that began after the file was written has only inherited the pid.
        let is_same =
            |began: u64| self.started_at.is_none_or(|written| began as Millis <= written / crate::time::SECOND + 1);
        match system.process(pid).filter(|process| is_same(process.start_time())).map(|process| process.status()) {
            None | Some(ProcessStatus::Zombie | ProcessStatus::Dead) => Liveness::Dead,
            Some(ProcessStatus::Stop) => Liveness::Suspended,
            Some(_) => Liveness::Alive,
        }
    }
}
