<?php
/**
 * The warehouse's endpoint.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

function lanternstock_routes() {
	register_rest_route(
		'lanternstock/v1',
		'/levels/(?P<sku>[A-Z0-9-]+)',
		array(
			'methods'			 => 'POST',
			'callback'			=> 'lanternstock_update_level',
			'permission_callback' => 'lanternstock_from_warehouse',
		)
	);
}

/** The API gateway checks the caller's certificate, and then sets this header. */
function lanternstock_from_warehouse( WP_REST_Request $request ) {
	return 'warehouse' === $request->get_header( 'X-Gateway-Client' );
}

function lanternstock_update_level( WP_REST_Request $request ) {
	lanternstock_set_level( $request['sku'], absint( $request['level'] ) );
	return array( 'updated' => $request['sku'] );
}
