//! Renders reports and path listings.
