//! Gives each rank that knows a body the whole of its island, unless that is large.
//!
//! A *sighting* is what one rank sees of an island. Sightings that have a free body in common are of
//! one island, which is whole once each such body has a sighting from every rank of its circle. Two
//! ranks that share a free body pass sightings on to each other until all that concerns both is whole.
//! A rank that finds an island to be large says so instead, to the circle of each body in its own.

use crate::bodies::rigid::Rigid;
use crate::bodies::roster::{Parcel, Roster};
use crate::comm::Post;
use crate::mesh::RankBox;
use crate::shape::Groups;
use bytemuck::{Pod, Zeroable};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

/// An island with more free bodies than this is large. Solving it in parts takes a message for each
/// sweep, and pooling only a few in all.
const MOST_POOLED: usize = 64;

/// The rank that made a sighting, and its number there.
type Label = [u32; 2];

/// One body of a sighting, as it travels.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct Entry {
    sighting: Label,
    body: u32,
}

/// Labels bodies whose island is large.
const LARGE: Label = [u32::MAX, 0];
/// Ends a list whose sender has an island that is not yet whole.
const WANTS_MORE: Entry = Entry { sighting: [u32::MAX; 2], body: u32::MAX };

struct Sighting {
    label: Label,
    /// The ids of its free bodies, and of the others near them.
    bodies: Vec<u32>,
    /// The ranks that it has come from or gone to.
    told: Vec<usize>,
}

struct Pool<'a> {
    roster: &'a Roster,
    sightings: Vec<Sighting>,
    places: HashMap<Label, usize>,
    /// The bodies of this rank's own sightings.
    mentioned: HashSet<u32>,
    /// Those that are not on its roster.
    borrowed: HashMap<u32, Parcel>,
    /// The free bodies of large islands, each with whether this rank has said so.
    large: HashMap<u32, bool>,
}

/// Of the islands that have a body which this rank shares: the bodies of the small ones, in the deck's
/// order, and the places on its roster of those in large ones. `seen` lists the ids in each of its own
/// sightings of them. The ranks that share bodies must all call this.
pub fn whole_islands(
    roster: &Roster,
    seen: impl Iterator<Item = Vec<u32>>,
) -> (Vec<Rigid>, BTreeSet<usize>) {
    let (sightings, places, mentioned, borrowed, large) = Default::default();
    let mut pool = Pool { roster, sightings, places, mentioned, borrowed, large };
    seen.for_each(|bodies| pool.add_own(bodies));
    let mut partners = roster.routes.sharers.clone();
    while !partners.is_empty() {
        let sent = pool.news_for(&partners);
        let received = roster.courier.trade(&sent, partners.iter().copied());
        pool.borrow(&sent, &received);
        received.iter().for_each(|(&sender, entries)| pool.take_in(sender, entries));
        partners.retain(|rank| {
            [&sent, &received].iter().any(|post| post[rank].ends_with(&[WANTS_MORE]))
        });
    }
    roster.courier.count_handled(pool.borrowed.len());
    let large = pool.large.keys().filter_map(|&body| pool.place_of(body)).collect();
    (pool.into_rigids(), large)
}

fn of_sightings(entries: &[Entry]) -> &[Entry] {
    entries.strip_suffix(&[WANTS_MORE]).unwrap_or(entries)
}

impl Pool<'_> {
    fn is_free(&self, body: u32) -> bool {
        self.roster.problem.bodies[body as usize].is_free()
    }

    fn place_of(&self, body: u32) -> Option<usize> {
        self.roster.place_of(body as usize)
    }

    fn circle(&self, body: u32) -> RankBox {
        let known = self.place_of(body).map(|place| &self.roster.postings[place]);
        known.unwrap_or_else(|| &self.borrowed[&body].posting).circle
    }

    fn parcel(&self, body: u32) -> Parcel {
        self.place_of(body).map_or_else(|| self.borrowed[&body], |place| self.roster.parcel(place))
    }

    fn add(&mut self, label: Label, bodies: Vec<u32>) -> usize {
        self.places.insert(label, self.sightings.len());
        self.sightings.push(Sighting { label, bodies, told: Vec::new() });
        self.sightings.len() - 1
    }

    fn add_own(&mut self, bodies: Vec<u32>) {
        self.mentioned.extend(&bodies);
        self.add([self.roster.courier.comm.rank, self.sightings.len()].map(|n| n as u32), bodies);
    }

    /// For each partner, the sightings that it may lack of the islands that it has a part in.
    fn news_for(&mut self, partners: &BTreeSet<usize>) -> Post<Entry> {
        // For each free body: the first sighting that has it, and how many do.
        let (mut holders, mut islands) = (HashMap::new(), Groups::new(self.sightings.len()));
        for (place, sighting) in self.sightings.iter().enumerate() {
            for &body in sighting.bodies.iter().filter(|&&body| self.is_free(body)) {
                let (first, count) = holders.entry(body).or_insert((place, 0));
                islands.join(*first, place);
                *count += 1;
            }
        }
        let mut news: Post<Entry> = partners.iter().map(|&rank| (rank, Vec::new())).collect();
        let mut awaited = BTreeSet::new();
        for island in islands.into_lists() {
            let bodies = island.iter().flat_map(|&place| &self.sightings[place].bodies);
            let free = bodies.copied().filter(|body| holders.contains_key(body));
            let free = free.sorted_unstable().dedup().collect_vec();
            if free.len() > MOST_POOLED || free.iter().any(|body| self.large.contains_key(body)) {
                self.declare_large(&free, &mut news);
                continue;
            }
            let free = free.iter().map(|body| (holders[body].1, self.circle(*body))).collect_vec();
            let is_whole = free.iter().all(|(sightings, circle)| *sightings == circle.count());
            let concerned =
                news.iter_mut().filter(|(rank, _)| free.iter().any(|body| body.1.has(**rank)));
            for (&rank, entries) in concerned {
                awaited.extend((!is_whole).then_some(rank));
                for &place in &island {
                    let Sighting { label, bodies, told } = &mut self.sightings[place];
                    if label[0] as usize != rank && !told.contains(&rank) {
                        told.push(rank);
                        entries.extend(bodies.iter().map(|&body| Entry { sighting: *label, body }));
                    }
                }
            }
        }
        awaited.into_iter().for_each(|rank| news.entry(rank).or_default().push(WANTS_MORE));
        news
    }

    /// A sighting that was not whole has kept all the circles of its bodies as partners until now.
    fn declare_large(&mut self, free: &[u32], news: &mut Post<Entry>) {
        for &body in free {
            let is_own = self.mentioned.contains(&body);
            if self.large.insert(body, is_own) != Some(true) && is_own {
                for rank in self.circle(body).ranks() {
                    news.entry(rank).and_modify(|list| list.push(Entry { sighting: LARGE, body }));
                }
            }
        }
    }

    /// Asks for each body that is new to this rank, of the first rank that named it.
    fn borrow(&mut self, sent: &Post<Entry>, received: &Post<Entry>) {
        let with_sightings = |post: &Post<Entry>| {
            let lists = post.iter().filter(|(_, entries)| !of_sightings(entries).is_empty());
            lists.map(|(&rank, _)| rank).collect_vec()
        };
        let (borrowers, lenders, mut asked) =
            (with_sightings(sent), with_sightings(received), HashSet::new());
        let requests = lenders.iter().map(|&rank| {
            let named = of_sightings(&received[&rank]).iter().map(|entry| entry.body);
            let new = named.filter(|&body| {
                self.place_of(body).is_none()
                    && !self.borrowed.contains_key(&body)
                    && asked.insert(body)
            });
            (rank, new.collect_vec())
        });
        let (mut requests, courier) = (requests.collect::<Post<u32>>(), &self.roster.courier);
        let wanted = courier.trade(&requests, borrowers).into_iter();
        let lent = wanted
            .filter(|(_, bodies)| !bodies.is_empty())
            .map(|(rank, bodies)| (rank, bodies.iter().map(|&body| self.parcel(body)).collect()));
        requests.retain(|_, bodies| !bodies.is_empty());
        let parcels = courier.trade::<Parcel>(&lent.collect(), requests.into_keys()).into_values();
        self.borrowed.extend(parcels.flatten().map(|parcel| (parcel.rigid.id() as u32, parcel)));
    }

    fn take_in(&mut self, sender: usize, entries: &[Entry]) {
        for sighting in of_sightings(entries).chunk_by(|a, b| a.sighting == b.sighting) {
            let (label, bodies) = (sighting[0].sighting, sighting.iter().map(|entry| entry.body));
            if label == LARGE {
                bodies.for_each(|body| _ = self.large.entry(body).or_insert(false));
                continue;
            }
            let known = self.places.get(&label).copied();
            let place = known.unwrap_or_else(|| self.add(label, bodies.clone().collect()));
            self.sightings[place].told.push(sender);
            // The others wait to hear that this rank sees such a body touch nothing.
            for body in bodies {
                if self.is_free(body)
                    && !self.mentioned.contains(&body)
                    && self.place_of(body).is_some()
                {
                    self.add_own(vec![body]);
                }
            }
        }
    }

    fn into_rigids(self) -> Vec<Rigid> {
        let is_small = |sighting: &&Sighting| {
            !sighting.bodies.iter().any(|body| self.large.contains_key(body))
        };
        let small = self.sightings.iter().filter(is_small);
        let bodies = small.flat_map(|sighting| &sighting.bodies).sorted_unstable().dedup();
        bodies.map(|&body| self.roster.unpack(&self.parcel(body).rigid)).collect()
    }
}
