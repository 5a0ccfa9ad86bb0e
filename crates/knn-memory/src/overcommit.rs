//! Linux grants more than the machine or a container has left, and kills the process that uses it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sysinfo::{CGroupLimits, ProcessRefreshKind, ProcessesToUpdate, System};

/// Looking takes longer than a small search, so a request under this share of the total does not.
const SHARE_WORTH_A_LOOK: u64 = 16;

/// In doubt it says yes.
pub(crate) fn has_room(bytes: usize) -> bool {
    // No lock, which a fork could find held.
    static WORTH_A_LOOK: AtomicUsize = AtomicUsize::new(0);
    bytes <= WORTH_A_LOOK.load(Relaxed)
        || Memory::now().is_none_or(|Memory { total, room }| {
            WORTH_A_LOOK
                .store((total / SHARE_WORTH_A_LOOK).try_into().unwrap_or(usize::MAX), Relaxed);
            bytes as u64 <= room
        })
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Memory {
    total: u64,
    room: u64,
}

impl Memory {
    fn now() -> Option<Self> {
        let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
        system.refresh_memory();
        // The total is 0 where a service may not read it.
        let (process, total) =
            (system.process(id)?, Some(system.total_memory()).filter(|&total| total > 0)?);
        // Either alone can be too low. The first leaves out the cache of ZFS, and the second the
        // pages of a mapped index, though both would make way.
        let unused = system.available_memory().max(total.saturating_sub(process.memory()));
        let machine = Self { total, room: unused + system.free_swap() };
        Some(process.cgroup_limits().map_or(machine, |container| machine.within(&container)))
    }

    fn within(self, container: &CGroupLimits) -> Self {
        // Its `free_memory` would count cached files as used.
        let room = container.total_memory.saturating_sub(container.rss) + container.free_swap;
        Self { total: self.total.min(container.total_memory), room: self.room.min(room) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_has_room_for_all_but_what_its_processes_hold() {
        let machine = Memory { total: 9000, room: 8000 };
        let limits = CGroupLimits { total_memory: 1000, free_memory: 0, free_swap: 50, rss: 300 };
        assert_eq!(machine.within(&limits), Memory { total: 1000, room: 750 });
        assert_eq!(machine.within(&CGroupLimits { rss: 1200, ..limits }).room, 50);
        assert_eq!(Memory { room: 20, ..machine }.within(&limits).room, 20);
    }

    #[test]
    fn there_is_room_for_a_little_but_not_for_more_than_all() {
        let now = Memory::now().unwrap();
        assert!(has_room(1 << 20) && !has_room(2 * (now.total + now.room) as usize));
    }
}
