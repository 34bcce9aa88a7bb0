<?php
/**
 * Quillcache's debug log.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

final class Quillcache_Logger {

	const MAX_BYTES = 1048576;

	public function enabled() {
		return (bool) get_option( 'quillcache_debug', false );
	}

	private function folder() {
		return WP_CONTENT_DIR . '/quillcache-logs';
	}

	/** The name cannot be guessed, so the web server does not give the file away. */
	public function path() {
		return $this->folder() . '/debug-' . wp_hash( 'quillcache-log' ) . '.log';
	}

	public function size() {
		return is_file( $this->path() ) ? filesize( $this->path() ) : 0;
	}

	private function prepare_folder() {
		if ( ! wp_mkdir_p( $this->folder() ) ) {
			return false;
		}
		$index = $this->folder() . '/index.html';
		if ( ! is_file( $index ) ) {
			touch( $index );
		}
		return true;
	}

	/** Keeps one older file. */
	private function rotate() {
		if ( $this->size() < self::MAX_BYTES ) {
			return;
		}
		rename( $this->path(), $this->path() . '.1' );
	}

	public function write( $message ) {
		if ( ! $this->enabled() || ! $this->prepare_folder() ) {
			return;
		}
		$this->rotate();
		$line = sprintf( "[%s] %s\n", gmdate( 'Y-m-d H:i:s' ), strtr( $message, "\r\n", '  ' ) );
		file_put_contents( $this->path(), $line, FILE_APPEND | LOCK_EX );
	}

	public function clear() {
		foreach ( array( $this->path(), $this->path() . '.1' ) as $file ) {
			if ( is_file( $file ) ) {
				wp_delete_file( $file );
			}
		}
	}

	private function require_log() {
		if ( ! is_file( $this->path() ) ) {
			wp_die( 'There is no log yet.', '', array( 'response' => 404 ) );
		}
	}

	private function send_headers( $disposition ) {
		nocache_headers();
		header( 'Content-Type: text/plain; charset=utf-8' );
		header( 'X-Content-Type-Options: nosniff' );
		header( 'Content-Disposition: ' . $disposition );
	}

	/** The "Download it" link. */
	public function download() {
		check_admin_referer( 'quillcache_download' );
		if ( ! current_user_can( 'manage_options' ) ) {
			wp_die( 'You are not allowed to read the log.', '', array( 'response' => 403 ) );
		}
		$this->require_log();
		$this->send_headers( 'attachment; filename="quillcache.log"' );
		readfile( $this->path() );
		exit;
	}

	private function server_value( $name ) {
		return isset( $_SERVER[ $name ] ) ? wp_unslash( $_SERVER[ $name ] ) : '-';
	}

	/**
	 * Records why a request was or was not served from the cache.
	 *
	 * Cookies are the usual reason for a bypass, so support asks for them.
	 *
	 * @param string $decision One of hit, miss and bypass.
	 */
	public function request( $decision ) {
		$address = $this->server_value( 'REQUEST_URI' );
		$cookies = $this->server_value( 'HTTP_COOKIE' );
		$this->write( "$decision $address cookies: $cookies" );
	}

	/** The "View the log" link. */
	public function show() {
		$this->require_log();
		$this->send_headers( 'inline' );
		readfile( $this->path() );
		exit;
	}
}
