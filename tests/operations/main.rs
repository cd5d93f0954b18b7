//! The engine's operations against real git, with the rules and the store left out.

mod checkout;
mod commit;
mod finish;
mod integrate;
mod interrupted;
mod prepare;
mod publish;
mod reads;
mod repos;
mod runs;
mod setups;
mod testing;
mod world;
