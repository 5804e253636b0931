// Sums the load on each body. It goes with the file that finds the walls' elements.
//
// A record is a header of (id + 1, slot) and TERMS sums.
//
// Constants: RECORDS_PER_STEP, those of a slot.

#import bodies/load_sums

@compute @workgroup_size(PATCH_LANES)
fn body_loads(invocation: Invocation) {
    if clock.phase != STEPPING { return; }
    let task = find_task(invocation);
    let body = task.entry.tag;
    let lane = i32(invocation.lane);
    if lane == 0 { atomicStore(&share_count, 0); }
    workgroupBarrier();
    if task.exists {
        // A patch with a channel stands for a base.
        let element = element_at(body, task.point, task.entry.channels > 0);
        if element.exists { keep_share(element.share); }
    }
    workgroupBarrier();

    let count = atomicLoad(&share_count);
    let term = lane / 4;
    if term < TERMS { quarters[lane] = quarter_of_term(term, lane & 3, count); }
    workgroupBarrier();

    if count == 0 || term >= TERMS { return; }
    let header = (launch.slot * RECORDS_PER_STEP + poses[body].record) * (1 + TERMS);
    if lane < 2 { atomicStore(&sums[header].words[lane], u64(select(launch.slot, bodies[body].id + 1, lane == 0))); }
    add_limb(header + 1 + term, sum_of_quarters(term), lane & 3);
}
