pub mod ancestry;
