#pragma once

// What this rank's device can do at best. These need a live `Backend`.
namespace karpos {

/// Bytes read plus bytes written each second by a copy far larger than the caches.
double copy_bandwidth();

/// Operations a second in independent chains of multiply-adds, each of which counts as two.
double arithmetic_peak(bool in_double);

}  // namespace karpos
