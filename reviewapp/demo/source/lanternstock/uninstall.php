<?php
/**
 * Removes the stock levels.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

delete_option( 'lanternstock_levels' );
