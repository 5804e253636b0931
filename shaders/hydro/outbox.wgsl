// Holds a finished point's values, and stores one at each exchange of the next layer. In 3D a
// multiprocessor has one workgroup, whose lanes would otherwise all wait for their stores together.
//
// Constants: SPREADS_STORES, or else all go at once; EXCHANGES, in a layer; and RETURNS_ENERGY,
// if the energy waits for its heat and is stored apart.

#import fields/store
#import hydro/lanes

struct Outbox {
    values: Values,
    index: i32,
    is_due: bool,
}
var<private> outbox: Outbox;
var<private> exchanges_met: i32;

// Stores those whose turn is in the range.
fn send(first_turn: i32, last_turn: i32) {
    if !outbox.is_due { return; }
    for (var field = 0; field < GAS_FIELDS; field++) {
        let turn = min(field, EXCHANGES);
        if turn >= first_turn && turn <= last_turn && (field != ENERGY || !RETURNS_ENERGY) {
            new_state[in_field(field, outbox.index)] = outbox.values[field];
        }
    }
}

fn publish_and_store() {
    publish();
    exchanges_met++;
    if SPREADS_STORES { send(exchanges_met, exchanges_met); }
}

fn empty_outbox() {
    if SPREADS_STORES { send(exchanges_met + 1, EXCHANGES); }
}

fn post(flow: Flow, index: i32, is_due: bool) {
    empty_outbox();
    outbox = Outbox(with_flow(Values(), flow), index, is_due);
    exchanges_met = 0;
    send(0, select(EXCHANGES, 0, SPREADS_STORES));
}
